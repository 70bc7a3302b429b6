import re

from django.utils.html import strip_tags

from tests.site.factories import act
from translation.versions import registry

RAW = re.compile(r"no_worse|\b(True|False|None|false|null)\b|left_out|[{}]")


def test_versions_are_shown_and_compared_in_words(baseline, admin_client):
    later = registry.record(
        baseline.system, baseline.path, baseline=baseline, verdict="no_worse", bleu=12.5
    )
    later.trained_on = {"pairs": 1200, "left_out": 3, "corrections": 1, "tuned": False}
    later.serving = True
    later.save()
    own = admin_client.get(f"/admin/translation/modelversion/{later.pk}/change/")
    compared = act(admin_client, "translation/modelversion", "compare", baseline, later)
    for page in own, compared:
        text = strip_tags(page.text.partition("<main")[2])
        assert "No Worse" in text or "No worse" in text
        assert not RAW.search(text)
    assert "1,200 sentence pairs, 1 correction. 3 more could not be used." in own.text
    assert "12.50" in compared.text
