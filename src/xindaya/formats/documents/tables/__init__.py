"""The filters for tables in CSV and TSV."""
