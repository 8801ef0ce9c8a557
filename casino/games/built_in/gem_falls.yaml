# A cascading cluster game of this project's own design.
kind: reels
rows: 5
lines: clusters
cost: 10
strips:
  - [ruby, onyx, jade, jade, opal, amber, onyx, onyx, jade, amber, amber, opal, opal, amber,
     amber, jade, opal, ruby, ruby, onyx, onyx, ruby, key]
  - [jade, jade, onyx, onyx, amber, onyx, onyx, opal, amber, amber, opal, ruby, ruby, jade,
     prism, ruby, jade, amber, amber, onyx, key, opal, opal]
  - [ruby, opal, jade, jade, ruby, amber, amber, onyx, onyx, ruby, ruby, jade, amber,
     opal, opal, jade, key, opal, onyx, amber, amber, onyx, onyx]
  - [onyx, amber, prism, jade, amber, amber, onyx, onyx, amber, amber, opal, onyx, onyx, opal,
     opal, ruby, jade, jade, ruby, ruby, key, jade, opal]
  - [key, onyx, jade, jade, ruby, opal, onyx, onyx, opal, opal, jade, amber, jade, amber,
     amber, opal, ruby, onyx, onyx, ruby, ruby, amber, amber]
pays:
  ruby: {5: 15, 7: 40, 9: 100, 12: 500}
  opal: {5: 7, 7: 20, 9: 50, 12: 200}
  jade: {5: 5, 7: 12, 9: 30, 12: 100}
  amber: {5: 3, 7: 8, 9: 20, 12: 75}
  onyx: {5: 2, 7: 6, 9: 12, 12: 50}
wild: {symbol: prism}
cascade: {multipliers: [1, 2, 3, 5]}
scatter: {symbol: key}
free_spins: {spins: {4: 8, 5: 12}, multiplier: {2: 6, 3: 3, 5: 1}}
max_win: 1000
