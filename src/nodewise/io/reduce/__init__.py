"""Everything in other tables, reduced to features and relations of the rows to predict."""
