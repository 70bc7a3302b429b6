import pytest


@pytest.fixture
def visit(page, live_server, admin_client):
    """Opens an address as the admin."""
    session = admin_client.cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    return lambda address: page.goto(live_server.url + address)
