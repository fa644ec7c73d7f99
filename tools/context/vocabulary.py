"""The words that code uses for the words that people use. General programming usage, never one project's."""

import functools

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
# Common in speech and rare in code, so their rarity would be mistaken for meaning.
EVERYDAY = frozenset(
    terms("""actually again ahead all already always another any anything around away back become behind between both
    come different down each either else end even ever every everything exactly get give go gone got here inside instead
    keep know later left let long look made make many may might more most much must never now off once one only other
    over own per plain put rather real really right same see seem several sit some somehow someone something still
    such take tell than through together turn two under until use used using via whether whole within without yet
    able allow support add correct correctly properly avoid prevent improve ensure case problem""")
)
_SPELLING_WEIGHT, _SYNONYM_WEIGHT = 0.8, 0.3


def alternatives(term: str) -> dict[str, float]:
    """Other stemmed terms for this one, each with how much one use of it counts."""
    return _table().get(term, {})


@functools.cache
def _table() -> dict[str, dict[str, float]]:
    table: dict[str, dict[str, float]] = {}
    for text, weight in (_SYNONYMS, _SYNONYM_WEIGHT), (_SPELLINGS, _SPELLING_WEIGHT):
        for group in map(terms, text.split(";")):
            for term in group:
                table.setdefault(term, {}).update({other: weight for other in group if other != term})
    return table
