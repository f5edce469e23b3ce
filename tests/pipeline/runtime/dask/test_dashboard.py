from urllib.error import HTTPError
from urllib.request import urlopen

import pytest


def test_the_dashboard_answers_its_first_visitor_and_offers_no_api(client):
    home = client.dashboard_link.removesuffix("status")
    for page in ("status", "", "graph"):
        with urlopen(home + page) as answer:
            assert b"Bokeh" in answer.read()
    with pytest.raises(HTTPError, match="404"):
        urlopen(home + "json/identity.json")
