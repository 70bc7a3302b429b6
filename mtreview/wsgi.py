import os
from importlib import import_module

from django.core.wsgi import get_wsgi_application

from mtreview import data_folder, ownership

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mtreview.settings")
data_folder.create()
ownership.require()
application = get_wsgi_application()
import_module("mtreview.urls")  # before the server forks, so that no first visitor waits for it
