from feedback.models.community import Change, Comment, Effect, Score, Vote
from feedback.models.people import Invitation, Volunteer
from feedback.models.reviews import STANDING, CheckItem, Flag, Review, Round, Sighting

__all__ = [
    "STANDING",
    "Change",
    "CheckItem",
    "Comment",
    "Effect",
    "Flag",
    "Invitation",
    "Review",
    "Round",
    "Score",
    "Sighting",
    "Volunteer",
    "Vote",
]
