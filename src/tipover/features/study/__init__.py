"""The paper's study: its jobs, statistics, tables and page."""
