//! `export --otlp`, against a receiver that has a private certificate and asks for the client's.

use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::sync::Arc;
use std::thread;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig, ServerConnection, StreamOwned};

use crate::support::{Machine, Tasks};

const OPENSSL_CONFIG: &str = "
[req]
distinguished_name = name
x509_extensions = extensions
[name]
[extensions]
subjectAltName = IP:127.0.0.1
";

/// Accepts one batch from the holder of `client.pem`, and gives the address.
fn start_receiver(folder: &Path) -> String {
    let certificate = |name: &str| CertificateDer::from_pem_file(folder.join(name)).unwrap();
    #[expect(deprecated)]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let mut clients = RootCertStore::empty();
    clients.add(certificate("client.pem")).unwrap();
    let verifier = WebPkiClientVerifier::builder_with_provider(clients.into(), provider.clone());
    let key = PrivateKeyDer::from_pem_file(folder.join("server.key")).unwrap();
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_client_cert_verifier(verifier.build().unwrap())
        .with_single_cert(vec![certificate("server.pem")], key)
        .unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    thread::spawn(move || -> io::Result<u64> {
        let connection = ServerConnection::new(config.into()).unwrap();
        let mut stream = BufReader::new(StreamOwned::new(connection, listener.accept()?.0));
        stream.read_line(&mut String::new())?;
        stream.get_mut().write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}")?;
        io::copy(&mut stream, &mut io::sink())
    });
    url
}

#[test]
fn certificates_come_from_the_standard_variables() {
    let mut machine = Machine::new();
    machine.stop(&machine.turns("s").true_claim());
    machine.write("project/openssl.cnf", OPENSSL_CONFIG);
    machine.sh("for side in server client; do
        openssl req -config openssl.cnf -x509 -newkey rsa:2048 -nodes -subj /CN=$side \
            -keyout $side.key -out $side.pem
    done");
    let as_windows_saves_it = format!("\u{feff}{}", machine.read("project/server.pem"));
    machine.write("project/trusted.pem", as_windows_saves_it.replace('\n', "\r\n"));
    let export = ["export", "--otlp", &start_receiver(&machine.project)];

    machine
        .env("OTEL_EXPORTER_OTLP_CERTIFICATE", "trusted.pem")
        .env("OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE", "client.pem")
        .env("OTEL_EXPORTER_OTLP_CLIENT_KEY", "server.key");
    assert!(
        machine.run(&export).exits(2).stderr.contains("server.key is not the key of client.pem")
    );
    machine.env("OTEL_EXPORTER_OTLP_CLIENT_KEY", "client.key");
    assert!(machine.run(&export).exits(0).stdout.starts_with("Sent 2 records."));
}
