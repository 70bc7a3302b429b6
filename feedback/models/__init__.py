from feedback.models.community import Change, Comment, Effect, Score, Vote
from feedback.models.limits import Bucket
from feedback.models.people import Invitation, Participant, Volunteer
from feedback.models.research import Contributor, Measurement, Membership, Token
from feedback.models.reviews import HAS_CORRECTION, CheckItem, Exposure, Flag, Review, Round
from feedback.models.suggestions import Suggestion
