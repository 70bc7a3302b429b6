"""Settings, all driven by the environment. docs/configuration.md lists the variables."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ

from mtreview import data_folder, environment

django_stubs_ext.monkeypatch()  # lets Django's classes take type parameters

DATA_DIR = data_folder.location()
MODELS_DIR = DATA_DIR / "models"
EXPERIMENTS_DIR = DATA_DIR / "experiments"
MEDIA_ROOT = DATA_DIR / "uploads"  # never served
# An installed package holds templates/ and static/; in a checkout they lie beside it.
_PACKAGE = Path(__file__).resolve().parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

# Services

EXTERNAL_MOSES_URL = environment.address("MOSES_URL", "http", "https")
MOSES_URL = EXTERNAL_MOSES_URL or "http://127.0.0.1:8080/RPC2"
MOSES_LANGS = environment.language_pair("MOSES_LANGS")
REDIS_URL = environment.address("REDIS_URL", "redis", "rediss")
# The registry of kinds of system. See translation/systems/base.py.
SYSTEM_KINDS = {
    "phrase-based": "translation.systems.phrase_based.PhraseBased",
    "neural": "translation.systems.neural.Neural",
    "libretranslate": "translation.systems.services.backend.LibreTranslate",
    "chat": "translation.systems.services.backend.Chat",
    "moses": "translation.systems.moses.Moses",
    "imported": "translation.systems.imported.Imported",
}

# Without a mail server nobody is asked for an address, and a superuser hands out reset links.
EMAIL_URL = environment.address("EMAIL_URL", "smtp", "smtp+tls", "smtp+ssl")
_email = environ.Env.email_url_config(EMAIL_URL or "dummymail://")
vars().update(_email)
EMAIL_TIMEOUT = 10

_database: dict[str, Any] = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA_DIR / "db.sqlite3",
    "OPTIONS": {
        # Some builds default to NORMAL, with which a power cut loses the last commits.
        # Without a limit, the log stays as large as the largest import or backup has made it.
        # Without secure_delete, what people delete stays readable in the file's free pages.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; "
        "PRAGMA journal_size_limit=67108864; PRAGMA secure_delete=ON",
        # IMMEDIATE makes writers queue at BEGIN, instead of failing when they upgrade a read lock.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
    },
}
if _database_url := environment.address("DATABASE_URL", "postgres", "postgresql"):
    _database = environ.Env.db_url_config(_database_url)
    # By default libpq waits without limit to connect, and for hours on a server that has vanished.
    _database["OPTIONS"] = {
        "connect_timeout": 5,
        "keepalives_idle": 30,
        "keepalives_interval": 10,
        "keepalives_count": 3,
        "tcp_user_timeout": 60_000,  # milliseconds
        **_database.get("OPTIONS", {}),
    }
DATABASES = {"default": {**_database, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# For remembering that a service is down. Files are shared by all processes and work without Redis.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
        "LOCATION": DATA_DIR / "cache",
        "OPTIONS": {"MAX_ENTRIES": 10_000},
    },
    # For the parts of a step's page that depend only on the language.
    "template_fragments": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"},
}

# Security

DEBUG = environment.switch("MTREVIEW_DEBUG")
SECRET_KEY = environment.text("SECRET_KEY") or data_folder.secret_key()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
SITE_URL = environment.address("SITE_URL", "http", "https")
_site = urlsplit(SITE_URL)
if SITE_URL:
    ALLOWED_HOSTS.append(_site.hostname or "")
    CSRF_TRUSTED_ORIGINS = [f"{_site.scheme}://{_site.netloc}"]
# The site speaks no TLS itself, so https means that there is a proxy. Otherwise none is believed.
PROXIES = []
if _site.scheme == "https":
    PROXIES = environment.networks("MTREVIEW_PROXIES", "127.0.0.1,::1")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = True
    SECURE_SSL_REDIRECT, SECURE_SSL_HOST = True, _site.netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]  # health checks come from behind the proxy
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
SILENCED_SYSTEM_CHECKS = [
    "security.W005",  # HSTS for subdomains would bind other people's sites
    "security.W021",  # preloading needs that, and is for the domain's owner to ask for
]

_sender: str = _email.get("EMAIL_HOST_USER") or ""
DEFAULT_FROM_EMAIL = _email.get("OPTIONS", {}).get("FROM") or (
    _sender if "@" in _sender else f"mtreview@{_site.hostname or 'localhost'}"
)

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}

# Accounts

AUTH_USER_MODEL = "feedback.Volunteer"
AUTHENTICATION_BACKENDS = ["feedback.sessions.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
INVITATION_ONLY = environment.switch("MTREVIEW_INVITATION_ONLY")
LICENCE = environment.text("MTREVIEW_LICENCE", "CC0 1.0")
ACCOUNT_ADAPTER = "feedback.accounts.signup.Adapter"
ACCOUNT_FORMS = {"signup": "feedback.accounts.forms.SignupForm"}
ACCOUNT_SIGNUP_FIELDS = ["username*", "password1*", "password2*"]
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_USERNAME_BLACKLIST = ["admin"]
# allauth counts in the cache, where a count can be evicted. See feedback/throttling/rate_limits.py.
ACCOUNT_RATE_LIMITS = False
TRANSLATE_RATE = environment.number("MTREVIEW_TRANSLATE_RATE", 500_000)  # characters an hour

# The web application

INSTALLED_APPS = [
    "mtreview",
    "feedback",
    "translation",
    "django.contrib.admin.apps.SimpleAdminConfig",  # urls.py loads its pages, which commands skip
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "mtreview.middleware.forwarded",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "mtreview.middleware.bounded",
    "allauth.account.middleware.AccountMiddleware",
]
ROOT_URLCONF = "mtreview.urls"
WSGI_APPLICATION = "mtreview.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True  # so that there is no collectstatic step

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("fi", "Finnish")]
LOCALE_PATHS = [_PACKAGE / "locale"]
LANGUAGE_COOKIE_AGE = 365 * 24 * 60 * 60
TIME_ZONE = environment.text("TIME_ZONE", "UTC")

# The API

_api_rate = environment.number("MTREVIEW_API_RATE", 600)
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "feedback.api.access.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_THROTTLE_CLASSES": [
        "feedback.api.access.UserThrottle",
        "feedback.api.access.ScopedThrottle",
    ],
    "DEFAULT_THROTTLE_RATES": {
        "user": f"{_api_rate}/minute",
        "operations": f"{_api_rate // 5 or 1}/minute",
    },
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "feedback.api.access.Pagination",
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "feedback.api.access.refuse",
    "URL_FORMAT_OVERRIDE": None,  # `format` is an export's
}
SPECTACULAR_SETTINGS = {
    "TITLE": "mtreview",
    "VERSION": "1",
    "DESCRIPTION": "Make a token at [/api/token/](/api/token/). Your roles decide what it opens.",
    "SCHEMA_PATH_PREFIX": r"/api/(projects/\{slug\}/(?=.))?",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "mtreview.logs.Formatter", "secret_key": SECRET_KEY}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "translation.jobs": {"level": "INFO"},
    },
}
