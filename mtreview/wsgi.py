import os

from django.core.wsgi import get_wsgi_application

from mtreview import data_folder

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "mtreview.settings")
data_folder.create()
application = get_wsgi_application()
