"""Settings, all driven by the environment. docs/configuration.md lists the variables."""

import environ

from mtreview import data_folder

env = environ.Env()

DATA_DIR = data_folder.location()
SECRET_KEY = env.str("SECRET_KEY", default="") or data_folder.secret_key()
INSTALLED_APPS = ["mtreview", "feedback", "translation"]
USE_TZ = True
