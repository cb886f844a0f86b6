import { svg } from './dom.js';

const PATHS = {
  knot: 'M5 2c3.5 2.8 6.5 5.5 6.5 8.500a3.5 3.5 0 0 1-7 0C4.5 7.5 7.5 4.8 11 2',
  bind: 'M9 1.5 3.5 9H8l-1 5.500L12.5 7H8z',
  input: 'M8 2v8M5 7l3 3 3-3M2.5 11v2.500h11V11',
  play: 'M4.5 2.500v11l9-5.500z',
  pause: 'M5 3v10M11 3v10',
  step: 'M3.5 3v10l7-5zM13 3v10',
  reset: 'M3 8a5 5 0 1 0 1.7-3.750L2.5 6.200M2.5 2.500v3.700h3.7',
  undo: 'M5.5 3 2.5 6l3 3M2.5 6h7.500a3.5 3.5 0 0 1 0 7H7',
  redo: 'M10.5 3l3 3-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h3',
  previous: 'M10 3.5 5.5 8l4.5 4.5',
  next: 'M6 3.5 10.5 8 6 12.5',
  plus: 'M8 3v10M3 8h10',
  minus: 'M3 8h10',
  fit: 'M2.5 6V2.500H6M10 2.500h3.500V6M13.5 10v3.500H10M6 13.500H2.500V10',
  close: 'M4 4l8 8M12 4l-8 8',
  check: 'M3 8.5 6.5 12 13 4.5',
  search: 'M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0M10.5 10.5 14 14',
  clock: 'M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0M8 4.500V8l2.5 1.5',
  warning: 'M8 2 1.5 13.500h13zM8 6.500v3M8 11.500v.1',
  send: 'M14 2 2 7l5 2 2 5zM14 2 7 9',
  picture: 'M2 3h12v10H2zM2 11l3.5-3.5 3 3L11 8l3 3',
  upload: 'M8 10V2M5 5l3-3 3 3M2.5 11v2.500h11V11',
  trash: 'M2.5 4h11M6 4V2.500h4V4M4 4l.7 9.500h6.600L12 4',
  tidy: 'M1.5 6h4v4h-4zM10.5 2h4v4h-4zM10.5 10h4v4h-4zM5.5 8H8M10.5 4H8v8h2.5',
  list: 'M2.5 4h11M2.5 8h11M2.5 12h7',
  theme: 'M13.5 9.500A6 6 0 1 1 6.5 2.500a5 5 0 0 0 7 7',
  keys: 'M1.5 4h13v8h-13zM4.5 6.700h.1M8 6.700h.1M11.5 6.700h.1M5 9.500h6',
};

export function icon(name) {
  return svg('svg', { class: 'icon', viewBox: '0 0 16 16', 'aria-hidden': true }, svg('path', { d: PATHS[name] }));
}
