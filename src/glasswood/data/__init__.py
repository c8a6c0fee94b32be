"""From files, frames and arrays to the typed table that learners work on."""
