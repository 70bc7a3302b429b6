from allauth.account import views as account
from allauth.account.decorators import secure_admin_login
from allauth.account.models import EmailAddress
from django.contrib import admin
from django.urls import include, path
from django.views.decorators.http import require_safe
from django.views.generic import RedirectView
from django.views.i18n import set_language

from feedback.views import entrance
from mtreview.monitoring.dashboard import front_page
from mtreview.monitoring.healthz import healthz

admin.autodiscover()
admin.site.site_header = admin.site.site_title = "mtreview"
admin.site.index_title = "Administration"
admin.site.index_template = "admin/front_page.html"
admin.site.enable_nav_sidebar = False  # lists of sentences need the width
admin.site.unregister(EmailAddress)

urlpatterns = [
    path("", include("feedback.urls")),
    path("api/", include("feedback.api.urls")),
    path("accounts/signup/", entrance.signup, name="account_signup"),
    path("accounts/login/", entrance.login, name="account_login"),
    path("accounts/logout/", account.logout, name="account_logout"),
    path("accounts/inactive/", account.account_inactive, name="account_inactive"),
    path("language/", set_language, name="set_language"),
    # The admin's own log-in and password forms would go around the rate limits.
    path("admin/login/", secure_admin_login(require_safe(admin.site.login))),
    path("admin/password_change/", RedirectView.as_view(pattern_name="password_change")),
    path("admin/", admin.site.admin_view(front_page)),
    path("admin/", admin.site.urls),
    path("healthz", healthz, name="healthz"),
]
