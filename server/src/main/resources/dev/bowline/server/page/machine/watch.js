import { get, path, request, send } from '../shell/api.js';
import { coalesced, pause } from '../shell/dom.js';
import { parseExactly } from '../shell/format.js';

const ROWS_PAGE = 100;
const ROWS_MAX = 1000;
const REFRESH_MILLIS = 100;
const RETRY_MILLIS = 1500;

/**
 * What is being looked at in one log, and what the server says of it. It keeps itself up to date, and announces each
 * change. A null key is all keys, and a null offset is now.
 */
export class Watch extends EventTarget {
  type = null;
  offset = null;
  limit = ROWS_PAGE;
  selection = null;
  traced = null;
  progress = null;
  problem = null;

  /** The answers for one choice of key, type and offset: `{key, type, state, page, keys}`. */
  view = null;

  #stopped = new AbortController();
  #refresh = coalesced(() => this.#load());

  constructor(machine, log, key) {
    super();
    Object.assign(this, { machine, log, key });
  }

  get stopped() {
    return this.#stopped.signal.aborted;
  }

  get canShowMore() {
    return this.limit < ROWS_MAX;
  }

  path(segments, query) {
    return path(['machines', this.log, ...segments], query);
  }

  onChange(listener) {
    this.addEventListener('change', listener);
  }

  async start() {
    this.choose({});
    while (!this.stopped) {
      try {
        const version = this.problem ? null : this.progress?.version;
        this.progress = await get(this.path(['index'], { version }), { signal: this.#stopped.signal });
        await this.#refresh();
      } catch (problem) {
        this.#announce({ problem: problem.message });
      }
      await pause(this.problem ? RETRY_MILLIS : REFRESH_MILLIS);
    }
  }

  stop() {
    this.#stopped.abort();
  }

  /** Changes the log, key, type or offset. */
  choose(changes) {
    if (this.stopped) {
      return;
    }
    const { log = this.log, key = this.key } = changes;
    const address = `#/machines/${encodeURIComponent(log)}${key === null ? '' : `?${new URLSearchParams({ key })}`}`;
    if (log === this.log) {
      history.replaceState(null, '', address);
      this.#announce({ ...changes, limit: ROWS_PAGE });
      this.#refresh();
    } else {
      location.replace(address);
    }
  }

  /** Moves in time; the end of the log is now. */
  travel(offset) {
    const { first, tuples } = this.view.state;
    this.choose({ offset: offset >= tuples - 1 ? null : Math.max(first, offset) });
  }

  showMore() {
    this.limit += ROWS_PAGE;
    this.#refresh();
  }

  /** Selects `{offset}`, `{part}` or null. */
  select(selection) {
    this.#announce({ selection, traced: null });
  }

  /** Marks the knots, binds and sources that the selected tuple and its causes come from, and the steps between. */
  trace(chain) {
    if (chain[0].offset === this.selection?.offset) {
      const nodes = new Map(chain.map((row) => [row.offset, row.part ?? `type:${row.type}`]));
      const steps = chain.flatMap((row) => row.causes.map((cause) => `${nodes.get(cause)} ${nodes.get(row.offset)}`));
      this.#announce({ traced: new Set([...nodes.values(), ...steps]) });
    }
  }

  async readTuple(offset) {
    return parseExactly(await (await request(this.path(['tuples'], { from: offset, limit: 1 }))).text());
  }

  submit(what, body) {
    return send(path(['machines', this.machine.id, what]), body);
  }

  async #load() {
    const { key, type, offset, limit } = this;
    try {
      const [state, page, keys] = await Promise.all([
        get(this.path(['index', 'state'], { key, offset })),
        get(this.path(['index', 'rows'], { key, type, offset, limit })),
        get(this.path(['index', 'keys'])),
      ]);
      if (state.partition !== this.log && key === this.key) {
        this.choose({ log: state.partition });
      }
      this.#announce({ view: { key, type, past: offset !== null, state, page, keys }, problem: null });
    } catch (problem) {
      this.#announce({ problem: problem.message });
    }
  }

  #announce(changes) {
    if (!this.stopped) {
      Object.assign(this, changes);
      this.dispatchEvent(new Event('change'));
    }
  }
}
