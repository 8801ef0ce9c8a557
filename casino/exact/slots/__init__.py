"""A slot designer's tools: what each combination adds, the PAR sheet, and tuning."""
