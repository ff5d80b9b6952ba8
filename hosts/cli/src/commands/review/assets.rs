//! The page's files, which are part of the binary.

use super::http::Response;

macro_rules! embed {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("assets/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = embed! {
    "index.html" "icon.svg" "page.css" "stop.css" "report.css"
    "address.js" "api.js" "dom.js" "filters.js" "footer.js" "list.js" "main.js" "models.js"
    "outbox.js" "plots.js" "report.js" "review.js" "section.js" "stop.js" "timeline.js" "words.js"
};

/// For a tab that has outlived the run that it was opened for.
pub fn stale() -> Response {
    Response {
        status: 403,
        media_type: "text/html",
        body: include_str!("assets/stale.html").into(),
    }
}

pub fn get(path: &str) -> Option<Response> {
    let path = if path.is_empty() { "index.html" } else { path };
    let (name, content) = FILES.iter().find(|(name, _)| *name == path)?;
    let media_type = match name.rsplit('.').next()? {
        "html" => "text/html",
        "css" => "text/css",
        "svg" => "image/svg+xml",
        _ => "text/javascript",
    };
    Some(Response { status: 200, media_type, body: (*content).to_owned() })
}
