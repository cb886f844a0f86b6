import { h } from './dom.js';

export const whole = (number) => number.toLocaleString('en');

export const count = (number, thing, things = `${thing}s`) => `${whole(number)} ${number === 1 ? thing : things}`;

/** A null is how the server writes infinity. Digits before the point are all kept, so that 1700000050 is not 1700000000. */
export function figure(number, digits = 6) {
  if (number === null) {
    return '∞';
  } else if (Math.abs(number) >= 10 ** digits && Number.isSafeInteger(Math.round(number))) {
    return String(Math.round(number));
  }
  return number !== 0 && Math.abs(number) < 0.001
    ? number.toExponential(2)
    : String(Number(number.toPrecision(digits)));
}

export const millis = (time) =>
  time >= 1000 ? `${(time / 1000).toFixed(1)} s` : `${time.toFixed(time < 10 ? 2 : 0)} ms`;

export const clock = (time) => new Date(time).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'medium' });

export const code = (text) => h('code', {}, text);

export const listed = (items, between = ', ') => items.flatMap((item, i) => [i > 0 && between, item]);

/** Text in which `backticks` mark code. */
export const prose = (text) => text.split('`').map((piece, i) => (i % 2 ? h('code', {}, piece) : piece));

/** Parses JSON, and keeps the digits of a number that a double would change, where the browser can. */
export function parseExactly(text) {
  return JSON.parse(text, (_name, value, context) =>
    typeof value === 'number' && JSON.rawJSON && String(value) !== context.source
      ? JSON.rawJSON(context.source)
      : value,
  );
}
