// A knot, bind or schedule in words.

import { h } from '../shell/dom.js';
import { clock, code, count, listed } from '../shell/format.js';

const EXPIRIES = {
  timeout: (span) => [span, ' after its first fact'],
  idle: (span) => [span, ' after its latest fact'],
  until: (time) => ['at ', time],
};

const clauses = (...all) => listed(all.filter(Boolean));
const optional = (label, value) => value !== undefined && [label, code(value)];
const fields = (named = {}) => Object.entries(named).map(([name, value]) => [h('strong', {}, name), ': ', code(value)]);

function rule({ as, types, field, value, reduce, standing, unique_by: uniqueBy, within, by, if: only }) {
  const taken = value ?? field;
  return clauses(
    [h('strong', {}, as), ': ', taken && [code(taken), ' of '], listed(types.map(code), ' or ')],
    optional('if ', only),
    reduce && reduce !== 'latest' && ['by ', code(reduce)],
    optional('once for each ', uniqueBy),
    optional('in order of ', by),
    optional('within ', within),
    standing && 'standing',
  );
}

function request({ service, asks, each, serial }) {
  return clauses(
    [service, optional(' ', asks)],
    optional('for each item of ', each),
    serial && 'one at a time on a key',
  );
}

function tool({ name, only, approve, ...service }) {
  return clauses(
    [h('strong', {}, name), ': ', request(service)],
    only?.length > 0 && ['only ', listed(only.map(code))],
    approve && 'needs approval',
  );
}

function agentTerms({ instruction, via, tools, budget, keep }) {
  return {
    Asks: [clauses(via, budget && `at most ${count(budget, 'time')} in a turn`)],
    Instruction: [instruction],
    Tools: tools.map(tool),
    Remembers: [keep !== undefined && count(keep, 'turn')],
  };
}

const once = ({ once: span }) => span && (span === true ? 'once on a key' : ['once on a key in ', code(span)]);

/** Each term with its lines. One with none is left out. */
function terms(node) {
  const { cron, zone, due, rules = [], condition, demands = [], expiry, service, writes, key, data } = node;
  return {
    Schedule: [cron && [code(cron), ` in ${zone}`]],
    Next: [due && clock(due)],
    Collects: rules.map(rule),
    'Ready when': [condition && (condition === 'false' ? 'never' : code(condition))],
    Expires: [expiry && clauses(EXPIRIES[expiry.sort](code(expiry.value)), optional('and writes ', expiry.writes))],
    Needs: demands.map(({ knot, standing }) => clauses(['knot ', code(knot)], standing && 'standing')),
    Asks: [service && service !== 'emit' && request(node)],
    Writes: [writes && clauses(code(writes), optional('on the key ', key), once(node)), ...fields(data)],
    Carries: fields(node.carry),
    'Cancelled by': [node.cancelOn && listed(node.cancelOn.map(code), ' or ')],
    'Fails as': [node.failsAs && code(node.failsAs)],
    ...(node.agent && agentTerms(node.agent)),
  };
}

export function description(node) {
  return h(
    'dl.description',
    {},
    Object.entries(terms(node)).map(([term, all]) => {
      const lines = all.filter(Boolean).map((line) => h('dd', {}, line));
      return lines.length > 0 && [h('dt', {}, term), lines];
    }),
  );
}
