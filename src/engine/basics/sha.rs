//! SHA-1, by which Redis names scripts and compares values.

pub type Sha = [u8; 20];

pub fn of(bytes: &[u8]) -> Sha {
    sha1_smol::Sha1::from(bytes).digest().bytes()
}

pub fn hex(sha: &Sha) -> String {
    sha.iter().map(|byte| format!("{byte:02x}")).collect()
}
