"""URLs as streams, from servers on loopback."""

import logging
import traceback

import pytest

import ppdb
from ppdb.io.files import read_blocks
from tests.servers import basic, tls

BODY = b"".join(b"%d\n" % n for n in range(40_000))


def read(url):
    return b"".join(read_blocks(url))


def test_redirects_are_followed_and_a_password_stays_with_its_host(serve):
    other = serve({"/y": BODY})
    server = serve({"/a": "/b", "/b": f"{other.url}/y"}, login="me:sé/cret")
    assert read(f"{server.url_for('me:sé%2Fcret')}/a") == BODY
    assert other.requests[0]["Authorization"] is None


def test_netrc_is_used_unless_the_url_has_a_password(serve, tmp_path):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password filed\n")
    assert read(serve({"/x": BODY}, login="me:filed").url + "/x") == BODY
    assert read(serve({"/x": BODY}, login="me:typed").url_for("me:typed") + "/x") == BODY


def test_a_busy_server_is_tried_again_and_a_broken_stream_goes_on(serve):
    server = serve({"/x": BODY})
    server.statuses, server.cuts = [503, 429], [10, 70_000, 0, 5, 5, 5]
    assert read(f"{server.url}/x") == BODY and server.sent == len(BODY)


def test_two_versions_are_never_joined(serve):
    server = serve({"/x": BODY})
    server.cuts, server.ignores_if_range = [70_000], True
    blocks = read_blocks(f"{server.url}/x")
    next(blocks)
    server.files["/x"] = BODY[::-1]
    with pytest.raises(ppdb.ResourceError, match="cut short"):
        list(blocks)


def test_a_proxy_gets_its_password(serve, monkeypatch):
    server, proxy = serve({}), serve({"/x": BODY})
    monkeypatch.setenv("http_proxy", proxy.url_for("me:secret"))
    assert read(f"{server.url}/x") == BODY and proxy.requests[0]["Proxy-Authorization"] == basic("me:secret")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with pytest.raises(ppdb.ResourceError, match="404"):
        read(f"{server.url}/x")


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"])
def test_a_private_authority_is_trusted_once_it_is_named(serve, tmp_path, monkeypatch, variable):
    url = serve({"/x": BODY}, tls(tmp_path)).url + "/x"
    with pytest.raises(ppdb.ResourceError, match="certificate is not trusted.*SSL_CERT_FILE"):
        read(url)
    monkeypatch.setenv(variable, str(tmp_path / "ca.pem"))
    assert read(url) == BODY


def test_no_failure_shows_a_secret(serve, monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    server, gone = serve({"/loop": "/loop?token=hunter2"}), serve({})
    gone.stop()
    live, dead = server.url_for("me:hunter2"), gone.url_for("me:hunter2")
    cases = [
        (f"{live}/x", "", "404"),
        (f"{live}/loop", "", "without end"),
        (f"{dead}/x", "", "refused"),
        (serve({}, login="me:other").url_for("me:hunter2"), "", "401.*netrc"),
        (server.url_for("127.0.0.1:hunter2/hunter2"), "", "not valid"),
        (f"{live}/x", dead, "the proxy failed"),
        (f"{live}/x", f"{dead}port", "not valid"),
        (f"{live}/x".replace("http", "https"), live, "the proxy failed.*501"),
    ]
    for url, proxy, cause in cases:
        monkeypatch.setenv("all_proxy", proxy)
        with pytest.raises(ppdb.ResourceError, match=cause) as caught:
            read(url + "?token=" + "hunter" + "2")
        assert "hunter2" not in "".join(traceback.format_exception(caught.value)) + caplog.text


def test_the_urls_password_outlasts_redirects_though_netrc_has_another(serve, tmp_path):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password filed\n")
    server = serve({"/a": "/b", "/x": BODY}, login="me:typed")
    other = serve({"/back": f"{server.url}/x"})
    server.files["/b"] = f"{other.url}/back"
    assert read(f"{server.url_for('me:typed')}/a") == BODY
    assert other.requests[0]["Authorization"] == basic("me:filed")


@pytest.mark.parametrize("lacking", ["etags", "ranges"])
def test_a_stream_that_cannot_be_resumed_starts_again(serve, lacking):
    server = serve({"/x": BODY})
    setattr(server, lacking, False)
    server.cuts = [70_000, 10, 150_000]
    assert read(f"{server.url}/x") == BODY


@pytest.mark.parametrize("later", [BODY[::-1], b"short"], ids=["changed", "shorter"])
def test_starting_again_joins_no_two_versions(serve, later):
    server = serve({"/x": BODY})
    server.cuts, server.etags = [70_000], False
    blocks = read_blocks(f"{server.url}/x")
    next(blocks)
    server.files["/x"] = later
    with pytest.raises(ppdb.ResourceError, match="cut short"):
        list(blocks)
