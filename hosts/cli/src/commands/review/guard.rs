//! Keeps other people on this machine, and other sites in the browser, away from the log.

use anyhow::{Result, anyhow};
use sha2::{Digest, Sha256};

use super::http::{Request, Response};

pub struct Guard {
    port: u16,
    token: String,
}

impl Guard {
    pub fn new(port: u16) -> Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| anyhow!("cannot make a token: {error}"))?;
        Ok(Self { port, token: format!("{:032x}", u128::from_be_bytes(bytes)) })
    }

    /// The token is the first segment of every path, so the page's relative links all carry it.
    /// A cookie would go to every other port of this machine too.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.token)
    }

    /// The request's path below the token, or the refusal.
    pub fn admit<'a>(&self, request: &'a Request) -> Result<&'a str, Response> {
        let refuse = |why| Err(Response::error(403, why));
        // Any other name may be a site that has pointed its own at this machine.
        let host = request.host.as_deref().unwrap_or_default();
        let name = host.strip_suffix(&format!(":{}", self.port));
        if !matches!(name, Some("127.0.0.1" | "localhost")) {
            return refuse("wrong Host: use the address that `turnproof review` printed");
        }
        let is_own = |origin: &str| origin.strip_prefix("http://") == Some(host);
        if !request.origin.as_deref().is_none_or(is_own) {
            return refuse("wrong Origin: only the review page may ask");
        }
        // Digests are compared, so that the time taken says nothing about the token.
        match request.path.strip_prefix('/').and_then(|path| path.split_once('/')) {
            Some((token, rest)) if Sha256::digest(token) == Sha256::digest(&self.token) => Ok(rest),
            Some((_, rest)) if rest.starts_with("api/") => refuse(
                "This address is out of date. Open the one that `turnproof review` printed last.",
            ),
            _ => Err(super::assets::stale()),
        }
    }
}
