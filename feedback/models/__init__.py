from feedback.models.community import Change, Comment, Effect, Score, Vote
from feedback.models.limits import Bucket
from feedback.models.people import Invitation, Participant, Volunteer
from feedback.models.research import Contributor, Measurement, Membership, Token
from feedback.models.reviews import HAS_CORRECTION, CheckItem, Flag, Review, Round, Sighting
from feedback.models.suggestions import Suggestion

__all__ = [
    "HAS_CORRECTION",
    "Bucket",
    "Change",
    "CheckItem",
    "Comment",
    "Contributor",
    "Effect",
    "Flag",
    "Invitation",
    "Measurement",
    "Membership",
    "Participant",
    "Review",
    "Round",
    "Score",
    "Sighting",
    "Suggestion",
    "Token",
    "Volunteer",
    "Vote",
]
