"""What volunteers are called in exports, results and the API."""

from collections.abc import Callable
from functools import cache

from django.utils.crypto import salted_hmac


def pseudonyms(project_id: int) -> Callable[[int], str]:
    """Keyed, because an account's number is in public addresses. They differ between projects."""

    @cache
    def pseudonym(volunteer_id: int) -> str:
        mac = salted_hmac("pseudonym", f"{project_id} {volunteer_id}", algorithm="sha256")
        return f"v{mac.hexdigest()[:10]}"

    return pseudonym
