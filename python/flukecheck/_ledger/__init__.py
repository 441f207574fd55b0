"""The ledger: its store, its entries, its holdout and the Optuna adapter."""
