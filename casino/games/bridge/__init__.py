"""Bridge: conditions on a deal, their exact odds, real dealing, and side bets on them."""
