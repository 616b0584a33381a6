//! What the manual and `statewarden explain` say of a rule, beyond its declaration.
