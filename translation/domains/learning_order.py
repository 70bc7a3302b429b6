"""The job that ranks the sentences to be offered first. The rest follow in their file's order."""

from collections.abc import Sequence
from itertools import islice

from django.db import transaction
from django.db.models import OuterRef

from translation.analysis import feature_decay
from translation.domains.corpus_statistics import baseline_of, opened
from translation.jobs.lifecycle import Run
from translation.models import Project, Sentence, Translation
from translation.projects import curation
from translation.training.training_set import Correction

CANDIDATES, ORDERED = 50_000, 2_000  # sentences


def put_in_order(run: Run, corrections: Sequence[Correction]) -> str:
    project, chosen = run.project, []
    if project.order == Project.Order.LEARNING and (version := baseline_of(project)):
        baseline = opened(version)
        unseen = curation.for_volunteers(project).filter(~curation.SEEN).order_by("pk")
        rows = list(unseen.values_list("pk", "text")[:CANDIDATES])
        tokens = baseline.sides[0].tokens
        pool = [tokens(text) for _, text in rows]
        known = feature_decay.count_known(baseline.table.bitext.source, pool)
        known += feature_decay.count_known((tokens(c.example.source) for c in corrections), pool)
        chosen = [rows[i][0] for i in islice(feature_decay.order(pool, known), ORDERED)]
    with transaction.atomic():
        ranked = project.sentences.filter(rank__isnull=False)
        Translation.objects.filter(sentence__in=ranked).update(rank=None)
        ranked.update(rank=None)
        for rank, pk in enumerate(chosen, start=-len(chosen)):
            Sentence.objects.filter(pk=pk).update(rank=rank)
        rank_of = Sentence.objects.filter(pk=OuterRef("sentence")).values("rank")
        Translation.objects.filter(sentence__in=ranked).update(rank=rank_of)
        curation.request_translations(project)
    return f"Put {len(chosen):,} sentences ahead of the others."
