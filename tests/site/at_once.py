"""Requests that reach the site together, each on a connection of its own."""

from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from threading import Barrier

from django.db import connection
from django.test import Client


def at_once(*requests):
    """Send each (client, path, data) from a copy of its browser. Returns the replies."""
    start = Barrier(len(requests))

    def send(request):
        client, path, data = request
        tab = Client()
        tab.cookies = deepcopy(client.cookies)
        try:
            start.wait()
            return tab.post(path, data)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(requests)) as pool:
        return list(pool.map(send, requests))


def twice(client, path, data):
    return at_once(*[(client, path, data)] * 2)


def browser_of(volunteer):
    client = Client()
    client.force_login(volunteer)
    return client
