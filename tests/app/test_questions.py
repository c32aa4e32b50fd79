"""Questions to a model, without a browser."""

import modelsearch
from modelsearch.app.questions import EDIT, FORMS, Asked
from modelsearch.app.runs import Run, Source
from modelsearch.examples import EXAMPLES


def test_an_edited_robust_fit_keeps_that_choice():
    source = Source(EXAMPLES["andy"].path, "andy")
    result = modelsearch.fit(example="andy", terms="price", robust=True)
    asked = Asked(Run(source, result.model, result), {"terms": ["price", "advert"]}, source, None)
    edited = FORMS[EDIT].ask(asked).run
    assert edited.model.terms == ["price", "advert"]
    assert edited.keywords["robust"] is True
