import pytest

from refrain.surfaces.web import sites


@pytest.mark.parametrize(
    ("url", "other", "same", "needs_list"),
    [
        ("https://shop.example.com/a", "http://SHOP.example.com.:8080/b", True, False),
        ("https://shop.example.com", "https://api.example.com", True, True),
        ("https://example.co.uk", "https://api.example.co.uk", True, True),
        ("https://one.co.uk", "https://other.co.uk", False, True),
        ("https://one.ne.jp", "https://other.ne.jp", False, True),
        ("https://one.github.io", "https://other.github.io", False, True),
        ("http://app.intranet.corp", "http://api.intranet.corp", True, True),
        ("https://example.com", "https://example.org", False, False),
        ("http://10.0.0.1", "http://10.1.0.1", False, False),
        ("http://[::1]:1", "http://[::1]:2", True, False),
        ("http://localhost:1", "http://localhost:2", True, False),
        ("http://localhost", "http://127.0.0.1", False, False),
        ("http://one.localhost", "http://other.localhost", False, False),
        ("about:blank", "http://localhost", False, False),
    ],
)
def test_hosts_are_of_one_site_by_the_list_which_is_read_only_if_needed(url, other, same, needs_list):
    calls_before = sum(sites._suffix_list.cache_info()[:2])
    assert sites.same_site(sites.host_of(url), sites.host_of(other)) is same
    assert (sum(sites._suffix_list.cache_info()[:2]) > calls_before) is needs_list
