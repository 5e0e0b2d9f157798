"""Why a fit predicts the effects that it does."""
