"""One settings module, driven by the environment. docs/settings.md lists the variables."""

import hashlib
import os
from datetime import timedelta
from pathlib import Path
from typing import Any, cast
from urllib.parse import unquote, urlsplit

import dj_database_url
import django_stubs_ext
from django.http.request import split_domain_port
from django.utils.csp import CSP

from portal import logs
from portal.accounts.mapping import parse_map
from portal.environment import data_dir

django_stubs_ext.monkeypatch()  # lets Django's generic classes take type arguments at run time

_env = os.environ.get
_PACKAGE = Path(__file__).resolve().parent

DATA_DIR = data_dir()
SECRET_KEY = _env("TOPICMARKET_SECRET_KEY", "")
ENCRYPTION_KEYS = _env("TOPICMARKET_ENCRYPTION_KEY", "").replace(",", " ").split()  # the first seals; any opens
DEBUG = False

PUBLIC_URL = _env("TOPICMARKET_URL", "").rstrip("/")
_LISTEN_URL = _env("TOPICMARKET_LISTEN_URL", "http://127.0.0.1:8000")  # `up` sets it
SITE_URL = PUBLIC_URL or _LISTEN_URL
ALLOWED_HOSTS = [
    "localhost",
    "127.0.0.1",
    "[::1]",
    *(split_domain_port(urlsplit(url).netloc)[0] for url in (SITE_URL, _LISTEN_URL)),
]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https://")
if SESSION_COOKIE_SECURE:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^kafka/"]  # asked from inside, not through the proxy
    SECURE_HSTS_SECONDS = 365 * 86_400
SECURE_CSP = {
    "default-src": [CSP.SELF],
    "script-src": [CSP.SELF, CSP.UNSAFE_EVAL],  # Alpine, in Unfold, evaluates its attributes
    "style-src": [CSP.SELF, CSP.UNSAFE_INLINE],
    "img-src": [CSP.SELF, "data:"],
    "form-action": [CSP.SELF],
    **{name: [CSP.NONE] for name in ("base-uri", "frame-ancestors", "object-src")},
}
# Browsers share cookies between ports, so each instance names its own.
SESSION_COOKIE_NAME = f"topicmarket_{hashlib.sha256(SECRET_KEY.encode()).hexdigest()[:6]}"
DATA_UPLOAD_MAX_MEMORY_SIZE = 2_500_000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 2000
FILE_UPLOAD_HANDLERS = ["workspaces.base.uploads.CappedUploads"]

INSTALLED_APPS = [
    "portal",
    "portal.accounts",
    "portal.joining",
    "market",
    "topics.relays",
    "topics.reassignment",
    "topics.progress",
    "topics.query",
    "topics",
    "approvals",
    "workspaces",
    "unfold.apps.BasicAppConfig",
    "portal.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "guardian",
    "axes",
    "rest_framework",  # for its translations
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "portal.preferences.middleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "portal.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A checkout has them beside the package; the wheel has them inside it, where APP_DIRS looks.
        "DIRS": [] if (_PACKAGE / "templates").is_dir() else [_PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.templatetags.i18n",
                "workspaces.templatetags.operations",
                "workspaces.templatetags.figures",
                "workspaces.templatetags.texts",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "portal.shell.context",
            ],
        },
    }
]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 600

if _env("DATABASE_URL"):
    DATABASES = {"default": dict(dj_database_url.config(conn_max_age=600, conn_health_checks=True))}
    DATABASES["default"]["OPTIONS"] = {"connect_timeout": 5} | cast(Any, DATABASES["default"].get("OPTIONS", {}))
else:
    DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "db.sqlite3"}}
if DATABASES["default"]["ENGINE"] == "django.db.backends.sqlite3":
    DATABASES["default"] |= {
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            # Mapped, because each write empties every other connection's cache.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA mmap_size=268435456",
        },
    }

AUTH_USER_MODEL = "workspaces.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
    "guardian.backends.ObjectPermissionBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]
PASSWORD_RESET_TIMEOUT = 3600
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = ["username"]  # behind a proxy, everybody has the same address
AXES_USERNAME_CALLABLE = "portal.accounts.passwords.username_of"
AXES_LOCKOUT_CALLABLE = "portal.accounts.passwords.locked_out"
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = AXES_VERBOSE = AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
SILENCED_SYSTEM_CHECKS = ["axes.W006", "mail.W001"]  # they ask for a limit by address, and for a mail server
OIDC_ISSUER = _env("TOPICMARKET_OIDC_ISSUER", "").strip()
OIDC_CLIENT_ID = _env("TOPICMARKET_OIDC_CLIENT_ID", "")
OIDC_CLIENT_SECRET = _env("TOPICMARKET_OIDC_CLIENT_SECRET", "")
OIDC_SCOPES = _env("TOPICMARKET_OIDC_SCOPES", "openid profile email")
OIDC_GROUPS_CLAIM = _env("TOPICMARKET_OIDC_GROUPS_CLAIM", "groups")
OIDC_GROUPS = parse_map(_env("TOPICMARKET_OIDC_GROUPS", ""))
ANONYMOUS_USER_NAME = None
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "home"

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [_PACKAGE / "locale", _PACKAGE / "locale" / "unfold"]  # Unfold brings no translations
TIME_ZONE = _env("TOPICMARKET_TIME_ZONE", "UTC")
FORMAT_MODULE_PATH = "portal.formats"

_smtp = urlsplit(_env("TOPICMARKET_SMTP_URL", ""))
_mailer = {
    "host": _smtp.hostname,
    "port": _smtp.port,
    "username": unquote(_smtp.username or ""),
    "password": unquote(_smtp.password or ""),
    "use_ssl": _smtp.scheme == "smtps",
    "use_tls": _smtp.scheme != "smtps" and (_smtp.scheme == "smtp+tls" or bool(_smtp.username)),
    "timeout": 10,
}
MAILERS = {"default": {"OPTIONS": _mailer}} if _smtp.hostname else {}
DEFAULT_FROM_EMAIL = _env("TOPICMARKET_MAIL_FROM", f"Topic Market <topicmarket@{urlsplit(SITE_URL).hostname}>")
REMIND_HOURS = float(_env("TOPICMARKET_REMIND_HOURS", "24"))

TASK_APP = "portal.celery.app"
CELERY_BROKER_URL = _env("CELERY_BROKER_URL", "")
if not CELERY_BROKER_URL:
    CELERY_BROKER_TRANSPORT = "portal.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = dict.fromkeys(
        ("data_folder_in", "data_folder_out", "control_folder"), str(DATA_DIR / "queue")
    )
    CELERY_WORKER_PREFETCH_MULTIPLIER = 0  # with a limit, this transport stalls until acknowledgements go out
# A web request that sends a task must not wait for a broker that is away.
elif CELERY_BROKER_URL.startswith("redis"):
    CELERY_BROKER_TRANSPORT_OPTIONS = cast(Any, {"max_retries": 0, "socket_connect_timeout": 2, "socket_timeout": 5})
elif CELERY_BROKER_URL.startswith(("amqp", "pyamqp")):
    CELERY_BROKER_TRANSPORT_OPTIONS = cast(Any, {"max_retries": 0, "read_timeout": 5, "write_timeout": 5})
    CELERY_BROKER_CONNECTION_TIMEOUT = 2
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_DEFAULT_QUEUE = "background"
CELERY_TASK_ROUTES = {"topics.apply": {"queue": "apply"}}
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_CONCURRENCY = 12
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_DB_REUSE_MAX = 500  # portal.celery drops a broken connection sooner
_EVERY = {
    "topics.resume": 3.0,
    "topics.sweep_all": float(_env("TOPICMARKET_SWEEP_SECONDS", "60")),
    "topics.retire_due": 10,
    "topics.expire_due": 5,
    "topics.adopt": 30,  # in case its own task was lost
    "progress.poll_all": float(_env("TOPICMARKET_POLL_SECONDS", "15")),
    "reassignment.tend_all": 2,
    "query.schemas": 300,
    "market.end_due": 10,
    "approvals.mail": 5,
    "approvals.remind": 60,
    "accounts.clear_sessions": 3600,
}
CELERY_BEAT_SCHEDULE = {
    task: {"task": task, "schedule": seconds, "options": {"expires": seconds}} for task, seconds in _EVERY.items()
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["workspaces.base.protocol.BearerAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["workspaces.base.protocol.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "workspaces.base.protocol.JSONOnly",
    "DEFAULT_PAGINATION_CLASS": "workspaces.base.protocol.NewestFirst",
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "workspaces.base.protocol.handle_exception",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Topic Market",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVE_INCLUDE_SCHEMA": False,
    "POSTPROCESSING_HOOKS": [],  # choices stay inline; several models have a `state` of their own
}

LOGGING = logs.config()
