"""The log-in backend. Sessions store its path, so moving it would log everyone out."""

from django.contrib.auth.backends import AllowAllUsersModelBackend

from feedback.models import Volunteer


class AuthenticationBackend(AllowAllUsersModelBackend):
    """Checks an inactive account's password too, so that allauth can say why it stays out."""

    def get_user(self, user_id: int) -> Volunteer | None:
        volunteer = super().get_user(user_id)
        return volunteer if volunteer and volunteer.is_active else None
