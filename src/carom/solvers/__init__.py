"""The reverse questions: aim, fit, odds and deflection."""
