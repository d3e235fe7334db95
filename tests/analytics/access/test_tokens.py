import pytest

import assay
from assay.errors import ConflictError, DeniedError, InputError, NotFoundError, UnauthenticatedError
from assay.v1.audit_pb2 import LabelOverride
from assay_analytics.access.roles import Role, authorize
from tests.analytics.access.teams import replies


def test_from_the_start_only_the_owner_needs_no_token(serve, tmp_path):
    with assay.Client() as embedded:
        embedded.judge(replies(), name="earlier")
    shared = serve()
    owner = shared.client()
    with assay.Client(shared.address, home=tmp_path / "elsewhere") as stranger:
        for _ in ("before the first token", "after it"):
            with pytest.raises(UnauthenticatedError, match="needs a token"):
                list(stranger.runs())
            assert [run.name for run in owner.runs()] == ["earlier"]
            secret = owner.create_token("ci", "read", team="alpha").secret
            assert list(shared.client(secret).runs()) == []
            owner.revoke_token("ci", team="alpha")


def test_tokens_can_be_required_of_the_owner_too(serve):
    with pytest.raises(UnauthenticatedError, match="needs a token"):
        list(serve(auth="tokens").client().runs())


def test_an_open_server_still_checks_a_token_and_makes_none_for_a_stranger(serve):
    shared = serve(auth="none")
    shared.member("alpha").judge(replies(), name="own", wait=False)
    assert list(shared.client().runs()) == []
    with pytest.raises(UnauthenticatedError, match="does not know"):
        list(shared.client("assay_mistyped").runs())
    for call in (lambda c: c.create_token("x", "operator"), lambda c: c.tokens(), lambda c: c.revoke_token("x")):
        with pytest.raises(DeniedError, match="Unset ASSAY_SERVER"):
            call(shared.client())


def test_an_admin_manages_its_own_team_and_no_operator(serve, database_url):
    shared = serve(database_url)
    admin, operator = shared.member("alpha", "admin", "boss"), shared.member("alpha", "operator", "root")
    operator.create_token("theirs", "admin", team="beta")
    made = admin.create_token("ci", "submit")
    assert [(t.team, t.name, t.role) for t in admin.tokens()] == [("alpha", "boss", "admin"), ("alpha", "ci", "submit")]
    assert [t.name for t in operator.tokens()] == ["boss", "root", "ci", "theirs"]
    assert made.secret.removeprefix("assay_") not in str(shared.rows())
    for call in (
        lambda: admin.create_token("up", "operator"),
        lambda: admin.create_token("in", "read", team="beta"),
        lambda: admin.tokens(team="beta"),
        lambda: admin.revoke_token("theirs", team="beta"),
    ):
        with pytest.raises(DeniedError):
            call()
    with pytest.raises(NotFoundError):
        admin.revoke_token("root")
    with pytest.raises(ConflictError, match="Revoke it"):
        admin.create_token("ci", "read")

    assert admin.revoke_token("ci").HasField("revoked")
    assert list(shared.client(admin.create_token("ci", "read").secret).runs()) == []
    with pytest.raises(UnauthenticatedError, match="revoked"):
        list(shared.client(made.secret).runs())


def test_a_bad_name_or_role_makes_no_token():
    bad = [("a", "read", "x/y"), ("a b", "read", ""), ("", "read", ""), ("a\n", "read", ""), ("a", "root", "")]
    with assay.Client() as operator:
        for name, role, team in bad:
            with pytest.raises(InputError, match="Use "):
                operator.create_token(name, role, team=team)
        operator.create_token("夜间", "read", team="材料组")
        assert [(token.team, token.name) for token in operator.tokens()] == [("材料组", "夜间")]


def test_revoking_ends_open_streams(serve):
    shared = serve()
    client = shared.client(secret := shared.token("alpha", "submit"))
    client.judge(replies(), name="waiting", wait=False)
    watching, following = client.watch(), client.follow("waiting")
    next(following)
    shared.revoke(secret)
    for stream in (watching, following):
        with pytest.raises(UnauthenticatedError, match="revoked"):
            next(stream)


def test_the_check_takes_any_header(serve):
    shared = serve()
    secret = shared.token("alpha", "admin", "page")
    caller = authorize(shared.database, None, f"bearer {secret}", Role.READ)
    assert (caller.team, caller.token, caller.operator) == ("alpha", "page", False)
    for header in (secret, f"Basic {secret}", "Bearer", "Bearer \0\udc80"):
        with pytest.raises(UnauthenticatedError) as refusal:
            authorize(shared.database, "none", header, Role.READ)
        assert secret not in str(refusal.value)


def test_a_mangled_token_is_not_repeated(serve):
    with pytest.raises(InputError, match=r"^ASSAY_TOKEN is not a token") as refusal:
        serve().client("assay_abc\ndef")
    assert "abc" not in str(refusal.value)


def test_an_overrides_author_has_the_tokens_name(serve):
    shared = serve()
    client = shared.member("alpha", name="laptop")
    with shared.working():
        client.judge(replies(), name="exam")
        client.override("exam", "m", "q0", "incorrect", reason="The key is wrong.", author="reviewer")
        label = {"item_id": "q1", "model": "m", "label": "correct"}
        client.review_key("exam", "q1", author="reviewer")
        client.label("exam", label, override=LabelOverride(reason="It is right.", author="reviewer"))
    made = [*client.revisions("exam", "m", "q0")[1:], *client.revisions("exam", "m", "q1")[1:]]
    review = client.answer("exam", "m", "q1").item.key_review
    assert [*(revision.verdict.author for revision in made), review.author] == ["reviewer (token laptop)"] * 3
