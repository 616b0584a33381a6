//! The data-continuity policy as a Kubewarden module.

statewarden_guest::export_policy!(DataContinuity);
