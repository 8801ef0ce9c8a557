# A three-reel machine of this project's own design, with 40 weighted stops a reel.
kind: reels
strips:
  - {seven: 2, bar: 3, bar+seven: 1, bell: 5, plum: 6, cherry: 4, blank: 19}
  - {seven: 2, bar: 4, bell: 5, plum: 7, cherry: 4, blank: 18}
  - {seven: 1, bar: 4, bell: 5, plum: 7, cherry: 3, blank: 20}
groups:
  fruit: [plum, cherry]
patterns:
  - {match: [seven, seven, seven], pays: [1000, 2000, 3500]}
  - {match: [bar, bar, bar], pays: [120, 240, 360]}
  - {match: [cherry, cherry, cherry], pays: [80, 160, 240]}
  - {match: [bell, bell, bell], pays: [50, 100, 150]}
  - {match: [plum, plum, plum], pays: [25, 50, 75]}
  - {match: [cherry, cherry, any], pays: [10, 20, 30]}
  - {match: [fruit, fruit, fruit], pays: [10, 20, 30]}
  - {match: [cherry, any, any], pays: [3, 6, 9]}
