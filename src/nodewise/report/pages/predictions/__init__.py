"""The report of ``classify`` and ``regress``: one page, with parts for each kind of target."""
