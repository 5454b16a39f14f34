"""The header fields that a message gains after it is sent. Names are in lower case."""

import re

# Written by mail clients, mail stores and `tallybayes mail filter`. Stored digests leave these
# out, so a name that is added here changes the identity of messages that are already learnt.
STATUS = (
    "x-tallybayes|status|x-status|x-keywords|x-label|x-uid|x-uidl|x-imap|x-imapbase|content-length"
    "|lines|x-mozilla-[a-z0-9]+|x-account-key|x-evolution[a-z-]*|x-kmail-[a-z-]+|x-gmail-labels"
    "|x-gm-thrid|x-tuid|x-offlineimap"
)

# Another filter's verdict agrees with nearly all that is learnt, so it would outweigh the message
# in just the cases that the filter gets wrong. Sites rename these fields, so they are known by
# a fragment anywhere in the name, or by a whole word, or run of words, after `x-`.
_VERDICT_FRAGMENTS = ("spam", "junk", "phish", "bogo", "mailscanner", "score", "verdict")
_VERDICT_WORDS = (
    "amavis assp barracuda bayes bayesian bcl canit classification clx cmae cnfs crm114 ctch dcc "
    "declude dnsbl filterresults fireeye forefront halon hammie ironport klms kse me-vs mimecast "
    "mlf ms-exchange-organization microsoft-exchange-diagnostics pmx popfile proofpoint pyzor "
    "razor rbl sa-exim scl sophos tm-as tmase ucl vade vadesecure vr yahoofilteredbulk"
)


def is_added_in_delivery(name: str) -> bool:
    """Whether a field holds a client's status or a filter's verdict, and so gives no tokens.

    >>> [is_added_in_delivery(name) for name in ("x-rspamd-action", "x-dcc-a-metrics", "x-mailer")]
    [True, True, False]
    """
    if re.fullmatch(STATUS, name) or any(fragment in name for fragment in _VERDICT_FRAGMENTS):
        return True
    if not name.startswith("x-"):
        return False
    return any(f"-{word}-" in f"{name}-" for word in _VERDICT_WORDS.split())
