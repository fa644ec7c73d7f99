"""The words that code uses for the words that people use. General programming usage, never one project's."""

import functools
import re

from ...indexer.text.words import terms

# Each group means one thing.
_SPELLINGS = """
argument arg; parameter param; configuration configure config conf cfg; environment env; variable var; directory dir
folder; request req; response res resp; error err; exception exc; message msg; context ctx; function func fn; string
str; integer int; number num numeric; boolean bool; object obj; attribute attr; element elem; property prop; index idx;
initialize init; authentication authenticate authorization auth; connection conn; database db; document doc; length len;
maximum max; minimum min; previous prev; temporary temp tmp; source src; destination dest dst; command cmd; option opt;
value val; reference ref; pointer ptr; buffer buf; character char; expression expr; regex regexp; address addr; package
pkg; library lib; application app; implementation impl; specification spec; information info; synchronous sync;
asynchronous async; execute exec; evaluate eval; allocate alloc; calculate calc; compare comparison cmp; column col;
position pos; separator sep; delimiter delim; extension ext; dictionary dict; sequence seq; iterator iter; dependency
dep; password passwd; identifier id; repository repo; transaction tx txn; websocket ws; statistic stat; signature sig;
expire expiry expiration exp; colour color; null nil none; navigation nav; callback cb; declaration decl; utility util
"""
_SYNONYMS = """
cleanup teardown finalize finalizer dispose close release; delete remove drop discard; create make build construct
instantiate; start begin launch; stop abort halt cancel terminate shutdown; run execute invoke call; choose pick select
decide resolve negotiate; find lookup search locate match; check validate verify ensure; convert transform coerce cast;
parse decode deserialize unmarshal; encode serialize marshal dump; show display print render output; hide hidden mask;
big large size limit maximum exceed overflow; cap limit; throw raise panic; fail failure error; reject refuse deny;
skip ignore omit exclude; add append insert register; change update modify mutate; save store persist write; load read
fetch; send emit publish dispatch notify; listener subscriber observer; wait sleep delay; idle timeout deadline timer;
retry attempt; cache memoize reuse; merge combine join; split divide; sort order priority precedence; copy clone;
setting option config; ask prompt; wrong invalid bad; missing absent; empty blank; duplicate conflict; trim strip;
escape sanitize; wrap decorate; nested child; default fallback; field property attribute; fill populate assign
"""
# What people call the things of an application, and what its code calls them.
_APPLICATION_WORDS = """
signup register registration enroll; login signin auth authenticate; logout signout; user account member; admin
administrator staff; permission role access privilege policy; photo picture image asset media; video movie clip; email
mail smtp; language locale i18n translation; price cost fee charge amount rate; pay payment checkout billing; money
amount payment; invoice bill; purchase order buy; customer client; booking reservation; wipe purge erase prune delete;
withdraw unregister cancel leave; keep retention retain expire; schedule cron job periodic; automatic auto; background
worker job queue; notification notify alert reminder; page screen view; popup dialog modal; button click; link url;
choice option mode; kind type; place location geo; backup sync; upload import ingest; download export; search query
filter; approve accept confirm; finish complete done; late overdue; phase stage status state; rule condition policy;
duplicate dedupe; frequent throttle ratelimit; block ban lock; invite invitation; folder directory; tag label category;
break gap; notice detect watch observe; total sum; archive trash; comment reply; edit update; off disable; allowed
permit enable
"""
# Two words of speech that code writes as one.
_PHRASE = re.compile(
    r"(?i)\b(sign|log|check|set|back|clean|look|roll|time|opt|lock|drop|pop|follow)(?:s|[a-z]?ed|[a-z]?ing)?"
    r"[ -](up|in|out|back|down)\b"
)
# Common in speech and rare in code, so their rarity would be mistaken for meaning.
EVERYDAY = frozenset(
    terms("""actually again ahead all already always another any anything around away back become behind between both
    come different down each either else end even ever every everything exactly get give go gone got here inside instead
    keep know later left let long look made make many may might more most much must never now off once one only other
    over own per plain put rather real really right same see seem several sit some somehow someone something still such
    take tell than through together turn two under until use used using via whether whole within without yet able allow
    support add correct correctly properly avoid prevent improve ensure case problem actual anyone anywhere appear
    because before after behave besides choose day decide didn doesn earlier enough exact exist existing fairly far few
    find fine first happen however kind last least less lot new next nobody none normal not nothing often old particular
    people person place quite sometimes soon start sure though time today try usual wherever whatever week year
    yesterday no show change""")
)
# What people say to an agent about the conversation and its routine, whatever the project.
CONVERSATION = frozenset(
    terms("""thanks thank ok okay yes yeah nope sure hello hi hey good great nice perfect cool sorry continue proceed
    stop wait undo revert retry redo run rerun test commit push pull merge git branch think sound explain summarize
    summarise tell help answer previous morning""")
)
_SPELLING_WEIGHT, _SYNONYM_WEIGHT, _APPLICATION_WEIGHT = 0.8, 0.3, 0.4


def join_phrases(text: str) -> str:
    """Write "signs up" and "log in" as code does, keeping the verb as a word too."""
    return _PHRASE.sub(r"\1 \1\2", text)


def alternatives(term: str) -> dict[str, float]:
    """Other stemmed terms for this one, each with how much one use of it counts."""
    return _alternatives_by_term().get(term, {})


@functools.cache
def _alternatives_by_term() -> dict[str, dict[str, float]]:
    """Return each term's other words with their weights. The weakest list comes first, so that the strongest wins."""
    table: dict[str, dict[str, float]] = {}
    for text, weight in (
        (_SYNONYMS, _SYNONYM_WEIGHT),
        (_APPLICATION_WORDS, _APPLICATION_WEIGHT),
        (_SPELLINGS, _SPELLING_WEIGHT),
    ):
        for group in map(terms, text.split(";")):
            for term in group:
                table.setdefault(term, {}).update({other: weight for other in group if other != term})
    return table
