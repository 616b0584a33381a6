//! Throw-away keys and certificates.

use std::sync::Arc;

use anyhow::Result;
use rcgen::{BasicConstraints, Certificate, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::ServerConfig;
use rustls::crypto::{CryptoProvider, ring};
use rustls::pki_types::PrivateKeyDer;

#[expect(deprecated, reason = "loopback needs no post-quantum key exchange, and aws-lc is slow to build")]
pub(super) fn cryptography() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}

/// One authority and one loopback server certificate. Rust clients refuse a self-signed server certificate.
pub(super) struct Pki {
    pub authority_pem: String,
    pub certificate: Certificate,
    pub key: KeyPair,
    /// The certificate and key of an administrator, in PEM.
    pub client: (String, String),
    secret: u128,
}

impl Pki {
    pub fn generate() -> Result<Self> {
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority.distinguished_name.push(DnType::CommonName, "statewarden test authority");
        let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;

        // policy-server asks for the second name whenever the server's address is an IP address.
        let names = ["127.0.0.1", "kubernetes.default.svc"].map(String::from);
        let key = KeyPair::generate()?;
        let certificate = CertificateParams::new(names)?.signed_by(&key, &authority)?;

        let (mut client, client_key) = (CertificateParams::default(), KeyPair::generate()?);
        client.distinguished_name.push(DnType::OrganizationName, "system:masters");
        let client = (client.signed_by(&client_key, &authority)?.pem(), client_key.serialize_pem());
        Ok(Self { authority_pem: authority.pem(), certificate, key, client, secret: fastrand::u128(..) })
    }

    /// For a server on loopback.
    pub fn server_config(&self) -> Result<Arc<ServerConfig>> {
        let key = PrivateKeyDer::Pkcs8(self.key.serialize_der().into());
        let config = ServerConfig::builder_with_provider(cryptography())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(vec![self.certificate.der().clone()], key)?;
        Ok(Arc::new(config))
    }

    /// The bearer token of a user who is not a service account.
    pub fn token_of(&self, user: &str) -> String {
        format!("{:x}-{user}", self.secret)
    }
}
