import os
import ssl
import sys
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import certifi
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from desdl_scrapy.errors import PageError
from desdl_scrapy.web.certificates import provide_authorities
from desdl_scrapy.web.client import fetch_page
from tests.support import FAST, Site


class SecureSite(Site):
    """Its certificate, in `file`, is for 127.0.0.1 and is signed by itself."""

    def __init__(self, pages, file):
        key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
        name, day = x509.Name.from_rfc4514_string("CN=Test"), timedelta(days=1)
        hosts = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
        builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        certificate = builder.add_extension(hosts, critical=False).sign(key, hashes.SHA256())
        pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
        private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
        file.write_bytes(certificate.public_bytes(pem) + private)
        self.file, self.tls = file, ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(file)
        super().__init__(pages)
        self.url = self.url.replace("http", "https")

    def get_request(self):
        connection, address = super().get_request()
        return self.tls.wrap_socket(connection, server_side=True), address


@pytest.fixture
def site(tmp_path):
    with SecureSite({"/": "<h1>Jug</h1>"}, tmp_path / "site.pem") as site:
        yield site


@pytest.mark.parametrize(
    ("platform", "given", "used"),
    [
        ("win32", {}, certifi.where()),
        ("darwin", {}, certifi.where()),
        ("darwin", {"SSL_CERT_FILE": "ours.pem"}, "ours.pem"),
        ("linux", {}, None),
    ],
)
def test_authorities_are_named_where_openssl_finds_none(monkeypatch, platform, given, used):
    with monkeypatch.context() as patch:
        patch.setattr(os, "environ", environ := dict(given))
        patch.setattr(sys, "platform", platform)
        provide_authorities()
    assert environ.get("SSL_CERT_FILE") == used


def test_the_client_refuses_a_certificate_that_no_authority_signed(site):
    with pytest.raises(PageError, match="its certificate cannot be verified"):
        fetch_page(site.url)


@pytest.mark.parametrize(
    ("host", "is_named", "status"),
    [("127.0.0.1", True, 0), ("127.0.0.1", False, 1), ("localhost", True, 1)],
)
def test_a_crawl_trusts_the_named_authorities_for_the_right_host(
    desdl, tmp_path, site, host, is_named, status
):
    (tmp_path / "s.desdl").write_text(
        f'<DESDL><INIT SERVICE="P" URL="{site.url.replace("127.0.0.1", host)}"/>'
        '<SERVICE NAME="P"><VAR NAME="Title" PATH="//h1"/></SERVICE></DESDL>'
    )
    env = {"SSL_CERT_FILE": str(site.file)} if is_named else {}
    done = desdl("run", "s.desdl", "--db", "none", *FAST, env=env)
    assert done.returncode == status, done.stderr
    assert ("its certificate cannot be verified" in done.stderr) is bool(status)
