// An .ap reader, writer and merger, written by a model from the spec alone. See README.md.
// bugs.json quotes this text, so change both together.
'use strict';
const fs = require('fs');
const { isUtf8 } = require('buffer');
class Reject { constructor(id) { this.id = id; } }
function fail(id) { throw new Reject(id); }
const MIB = 1048576, FILE_CAP = 15728640, MAX64 = (1n << 64n) - 1n, MEGA = 0xFFFFFFFF;
const KINDS = [[1, 'caches', 36], [2, 'branches', 20], [4, 'throws', 12]];
let v6 = true;
/*state*/
function adler(d, from, to) {
  let x = 1, y = 0;
  while (from < to) {
    const stop = Math.min(to, from + 3800);
    for (; from < stop; from++) { x += d[from]; y += x; }
    x %= 65521; y %= 65521;
  }
  return (y * 65536 + x) >>> 0;
}
// Byte strings are held as latin1 strings.
function parse(b) {
  let p = 0, end = b.length, rule = 'AP-TRUNCATED';
  const dv = new DataView(b.buffer, b.byteOffset, b.length);
  const need = n => { if (p + n > end) fail(rule); };
  const u32 = () => { need(4); p += 4; return dv.getUint32(p - 4, true); };
  const i32 = () => u32() | 0;
  const u64 = () => { p += 8; return dv.getBigUint64(p - 8, true); };
  function str(n) {
    if (n === 0) fail('AP-STRING-EMPTY');
    need(n);
    if (b[p + n - 1] !== 0) fail('AP-STRING-END');
    const s = b.latin1Slice(p, p + n - 1);
    if (s.includes('\0')) fail('AP-STRING-NUL');
    p += n; return s;
  }
  if (!v6 && b.length > FILE_CAP) fail('AP-FILE-CAP');
  if (u32() !== 0x0070612e) fail('AP-MAGIC');
  if (u32() !== 0x00313030) fail('AP-VERSION');
  const vt = u32();
  if (vt > 7) fail('AP-VERSION-TYPES');
  const saved = u32();
  if (saved & ~vt) fail('AP-SAVED-TYPES-ALLOWED');
  const hsize = u32(), csize = u32();
  if (hsize !== 24 + csize) fail('AP-HEADER-SIZE');
  if (v6 && hsize > MIB) fail('AP-HEADER-CAP');
  const context = str(csize);
  const fcount = u32(), fsize = u32();
  if (fsize < 8) fail('AP-FILES-SIZE');
  if (v6 && fsize > MIB) fail('AP-FILES-CAP');
  need(fsize - 8);
  end = p + fsize - 8; rule = 'AP-FILES-OVERRUN';
  const files = [];
  while (p < end) {
    const type = u32();
    if (type > 2) fail('AP-FILE-TYPE');
    const name = str(u32());
    files.push({ type, name });
  }
  if (files.length !== fcount) fail('AP-FILES-COUNT');
  if (new Set(files.map(f => f.name)).size !== files.length) fail('AP-NAME-REPEATED');
  end = b.length; rule = 'AP-TRUNCATED';
  const tcount = u32(), tsize = u32();
  if (tsize !== 8 + 20 * tcount) fail('AP-TABLE-SIZE');
  if (v6 && tsize > MIB) fail('AP-TABLE-CAP');
  need(tsize - 8);
  const rows = []; let lastFile = -1;
  for (let i = 0; i < tcount; i++) {
    const sum = u32(), zipped = u32(), size = u32(), stype = u32(), file = i32();
    if (zipped !== 0) fail('AP-SECTION-ZIPPED');
    if (size < 8) fail('AP-SECTION-SIZE');
    if (v6 && size > MIB) fail('AP-SECTION-CAP');
    if (stype !== 4) fail('AP-SECTION-TYPE');
    if (file < 0 || file >= fcount) fail('AP-SECTION-FILE');
    if (file <= lastFile) fail('AP-SECTION-ORDER');
    lastFile = file; rows.push({ sum, size, file });
  }
  const sections = []; let seen = 0;
  for (const row of rows) {
    end = b.length; rule = 'AP-TRUNCATED'; need(row.size);
    const send = p + row.size; end = send; rule = 'AP-SECTION-OVERRUN';
    if (adler(b, p, send) !== row.sum) fail('AP-CHECKSUM');
    const mcount = u32();
    if (mcount === 0) fail('AP-SECTION-EMPTY');
    if (i32() !== row.file) fail('AP-SECTION-MISMATCH');
    const methods = []; let lastIdx = -1;
    while (p < send) {
      const idx = u32();
      if (idx <= lastIdx) fail('AP-METHOD-ORDER');
      lastIdx = idx;
      const cls = u32(), st = u32();
      if (st > 7) fail('AP-METHOD-TYPES');
      const msize = u32();
      if (msize < 16) fail('AP-METHOD-SIZE');
      need(msize - 16);
      end = p + msize - 16; rule = 'AP-METHOD-OVERRUN';
      const m = { idx, cls, caches: [], branches: [], throws: [] };
      for (const [bit, key, width] of KINDS) {
        if (!(st & bit)) continue;
        if (u32() !== bit) fail('AP-CHUNK-TYPE');
        const count = u32();
        if (count === 0) fail('AP-CHUNK-EMPTY');
        const ksize = u32();
        if (ksize !== 12 + count * width) fail('AP-CHUNK-SIZE');
        need(ksize - 12);
        let lastPc = -1;
        for (let k = 0; k < count; k++) {
          const pc = u32();
          if (pc <= lastPc) fail('AP-PC-ORDER');
          lastPc = pc;
          if (bit === 1) {
            const slots = [];
            for (let j = 0; j < 4; j++) {
              const c = u32(), f = i32();
              if (f < -1 || f >= fcount) fail('AP-SLOT-FILE');
              slots.push([c, f]);
            }
            m.caches.push({ pc, slots });
          } else m[key].push({ pc, t: u64(), n: bit === 2 ? u64() : 0n });
        }
      }
      if (p !== end) fail('AP-METHOD-LEFTOVER');
      end = send; rule = 'AP-SECTION-OVERRUN';
      seen |= st; methods.push(m);
    }
    if (methods.length !== mcount) fail('AP-METHOD-COUNT');
    sections.push({ file: row.file, methods });
  }
  if (p !== b.length) fail('AP-TRAILING');
  if (seen !== saved) fail('AP-SAVED-TYPES');
  return { vt, context, files, sections };
}
function showBytes(s) {
  const raw = Buffer.from(s, 'latin1');
  return isUtf8(raw) ? JSON.stringify(raw.toString('utf8')) : '{"hex":"' + raw.toString('hex') + '"}';
}
const showCount = (k, v) => v === 0n ? '' : `,"${k}":` + (v <= 9007199254740991n ? v : `"${v}"`);
const showList = (k, a, f) => a.length ? `,"${k}":[${a.map(f).join(',')}]` : '';
const unused = s => s[0] === 0 && s[1] === -1;
const showSlot = s => unused(s) ? '"unused"' : s[0] === MEGA && s[1] === -1 ? '"megamorphic"' : `{"class_idx":${s[0]},"file":${s[1]}}`;
function showCache(r) {
  let used = 4; while (used && unused(r.slots[used - 1])) used--;
  return `{"pc":${r.pc}${showList('slots', r.slots.slice(0, used), showSlot)}}`;
}
const showRec = r => `{"pc":${r.pc}${showCount('taken', r.t)}${showCount('not_taken', r.n)}}`;
const showMethod = m => `{"method_idx":${m.idx}` + (m.cls ? `,"class_idx":${m.cls}` : '') + showList('caches', m.caches, showCache) + showList('branches', m.branches, showRec) + showList('throws', m.throws, showRec) + '}';
function show(d) {
  return '{"format":"ap"' + (d.vt !== 7 ? `,"version_types":${d.vt}` : '') + (d.context ? ',"context":' + showBytes(d.context) : '') +
    showList('files', d.files, f => `{"name":${showBytes(f.name)}${f.type !== 1 ? ',"type":' + f.type : ''}}`) +
    showList('sections', d.sections, s => `{${s.file ? `"file":${s.file},` : ''}"methods":[${s.methods.map(showMethod).join(',')}]}`) + '}\n';
}
class Num { constructor(text) { this.text = text; } }
const ESC = { '"': '"', '\\': '\\', '/': '/', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };
function json(buf) {
  const t = buf.latin1Slice(); let i = t.startsWith('\xef\xbb\xbf') ? 3 : 0;
  if (/^(\xff\xfe|\xfe\xff)/.test(t)) fail('JSON-TEXT');
  const bad = () => fail('JSON-SYNTAX');
  const NUM = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
  const ws = () => { for (let c; (c = t.charCodeAt(i)) === 32 || c === 10 || c === 13 || c === 9;) i++; };
  const hex4 = () => { const h = t.substr(i, 4); if (!/^[0-9a-fA-F]{4}$/.test(h)) bad(); i += 4; return parseInt(h, 16); };
  function string() {
    let out = ''; i++;
    for (;;) {
      const from = i; let c, high = 0;
      while ((c = t.charCodeAt(i)) >= 32 && c !== 34 && c !== 92) { high |= c; i++; }
      if (high > 127 && !isUtf8(buf.subarray(from, i))) fail('JSON-TEXT');
      out += t.slice(from, i); i++;
      if (c === 34) return out;
      if (c !== 92) bad();
      const e = t[i++];
      if (e !== 'u') { out += ESC[e] ?? bad(); continue; }
      let cp = hex4();
      if (cp >= 0xdc00 && cp <= 0xdfff) fail('JSON-TEXT');
      if (cp >= 0xd800 && cp <= 0xdbff) {
        if (!t.startsWith('\\u', i)) fail('JSON-TEXT');
        i += 2; const lo = hex4();
        if (lo < 0xdc00 || lo > 0xdfff) fail('JSON-TEXT');
        cp = 0x10000 + ((cp - 0xd800) << 10) + (lo - 0xdc00);
      }
      out += Buffer.from(String.fromCodePoint(cp)).latin1Slice();
    }
  }
  // Iterative, so that deep nesting cannot overflow the stack.
  const stack = [];
  const member = top => { ws(); if (t[i] !== '"') bad(); top.key = string(); ws(); if (t[i++] !== ':') bad(); };
  for (;;) {
    ws(); let v; const ch = t[i];
    if (ch === '{' || ch === '[') {
      const top = { box: ch === '{' ? new Map() : [], close: ch === '{' ? '}' : ']', key: '' };
      i++; ws();
      if (t[i] !== top.close) { stack.push(top); if (ch === '{') member(top); continue; }
      i++; v = top.box;
    } else if (ch === '"') v = string();
    else if (t.startsWith('null', i)) { i += 4; v = null; }
    else if (t.startsWith('true', i)) { i += 4; v = true; }
    else if (t.startsWith('false', i)) { i += 5; v = false; }
    else { NUM.lastIndex = i; if (!NUM.test(t)) bad(); v = new Num(t.slice(i, NUM.lastIndex)); i = NUM.lastIndex; }
    for (;;) {
      ws();
      if (!stack.length) { if (i < t.length) bad(); return v; }
      const top = stack[stack.length - 1];
      if (top.close === ']') top.box.push(v);
      else { if (top.box.has(top.key)) fail('JSON-KEY-REPEATED'); top.box.set(top.key, v); }
      const sep = t[i++];
      if (sep === ',') { if (top.close === '}') member(top); break; }
      if (sep !== top.close) bad();
      v = stack.pop().box;
    }
  }
}
function numberValue(text) {
  if (/^\d{1,20}$/.test(text)) return BigInt(text);
  const [, sign, whole, frac = '', exp = '0'] = /^(-?)(\d+)(?:\.(\d*))?(?:[eE](.+))?$/.exec(text);
  const digits = (whole + frac).replace(/^0+/, '');
  if (!digits) return 0n;
  let len = digits.length; while (digits[len - 1] === '0') len--;
  const scale = Number(exp) - frac.length + digits.length - len;
  if (scale < 0) fail('JSON-TYPE');
  if (len + scale > 20) fail('JSON-RANGE');
  return BigInt(sign + digits.slice(0, len)) * 10n ** BigInt(scale);
}
function int(v, min, max) {
  let x;
  if (v instanceof Num) x = numberValue(v.text);
  else if (typeof v === 'string' && /^-?(\d+|0x[0-9a-fA-F]+)$/.test(v)) x = v[0] === '-' ? -BigInt(v.slice(1)) : BigInt(v);
  else fail('JSON-TYPE');
  if (x < min || x > max) fail('JSON-RANGE');
  return x;
}
const U32 = v => Number(int(v, 0n, 0xFFFFFFFFn));
const I32 = v => Number(int(v, -0x80000000n, 0x7FFFFFFFn));
const U64 = v => int(v, 0n, MAX64);
function obj(v, keys) {
  if (!(v instanceof Map)) fail('JSON-TYPE');
  for (const k of v.keys()) if (!keys.includes(k)) fail('JSON-KEY-UNKNOWN');
}
const opt = (o, k, f, dflt) => o.has(k) ? f(o.get(k)) : dflt;
const req = (o, k, f) => o.has(k) ? f(o.get(k)) : fail('JSON-KEY-MISSING');
const list = f => v => Array.isArray(v) ? v.map(x => f(x)) : fail('JSON-TYPE');
function bytes(v) {
  if (typeof v === 'string') return v;
  obj(v, ['hex']);
  const h = req(v, 'hex', x => x);
  if (typeof h !== 'string' || h.length % 2 || /[^0-9a-fA-F]/.test(h)) fail('JSON-TYPE');
  return Buffer.from(h, 'hex').latin1Slice();
}
function fileType(v) {
  if (typeof v !== 'string' || /^-?\d/.test(v)) return U32(v);
  const w = ['pfile', 'boot', 'app'].indexOf(v);
  return w < 0 ? fail('JSON-RANGE') : w;
}
function toSlot(v) {
  if (typeof v === 'string') return v === 'unused' ? [0, -1] : v === 'megamorphic' ? [MEGA, -1] : fail('JSON-RANGE');
  obj(v, ['class_idx', 'file']);
  return [req(v, 'class_idx', U32), req(v, 'file', I32)];
}
function toCache(v) {
  obj(v, ['pc', 'slots']);
  const given = opt(v, 'slots', list(toSlot), []);
  if (given.length > 4) fail('JSON-RANGE');
  return { pc: req(v, 'pc', U32), slots: given };
}
const toRec = keys => v => { obj(v, keys); return { pc: req(v, 'pc', U32), t: opt(v, 'taken', U64, 0n), n: opt(v, 'not_taken', U64, 0n) }; };
const toBranch = toRec(['pc', 'taken', 'not_taken']), toThrow = toRec(['pc', 'taken']);
function toMethod(v) {
  obj(v, ['method_idx', 'class_idx', 'caches', 'branches', 'throws']);
  return { idx: req(v, 'method_idx', U32), cls: opt(v, 'class_idx', U32, 0), caches: opt(v, 'caches', list(toCache), []), branches: opt(v, 'branches', list(toBranch), []), throws: opt(v, 'throws', list(toThrow), []) };
}
function toSection(v) { obj(v, ['file', 'methods']); return { file: opt(v, 'file', U32, 0), methods: req(v, 'methods', list(toMethod)) }; }
function toFile(v) { obj(v, ['name', 'type']); return { name: req(v, 'name', bytes), type: opt(v, 'type', fileType, 1) }; }
function toDoc(v) {
  obj(v, ['format', 'version_types', 'context', 'files', 'sections']);
  opt(v, 'format', x => typeof x !== 'string' ? fail('JSON-TYPE') : x === 'ap' || fail('JSON-RANGE'));
  return { vt: opt(v, 'version_types', U32, 7), context: opt(v, 'context', bytes, ''), files: opt(v, 'files', list(toFile), []), sections: opt(v, 'sections', list(toSection), []) };
}
function encode(d) {
  d.sections.sort((x, y) => x.file - y.file);
  let total = 41 + d.context.length, mask = 0;
  for (const f of d.files) total += 9 + f.name.length;
  for (const s of d.sections) {
    s.methods.sort((x, y) => x.idx - y.idx); total += 28;
    for (const m of s.methods) {
      m.st = 0; m.size = 16;
      for (const [bit, key, w] of KINDS) if (m[key].length) { m[key].sort((x, y) => x.pc - y.pc); m.st |= bit; m.size += 12 + w * m[key].length; }
      mask |= m.st; total += m.size;
    }
  }
  const o = Buffer.alloc(total), ov = new DataView(o.buffer, o.byteOffset, total); let q = 0;
  const put = x => { ov.setUint32(q, x, true); q += 4; };
  const put64 = x => { ov.setBigUint64(q, x, true); q += 8; };
  const putStr = s => { put(s.length + 1); o.write(s, q, 'latin1'); q += s.length + 1; };
  put(0x0070612e); put(0x00313030); put(d.vt); put(mask); put(25 + d.context.length); putStr(d.context);
  put(d.files.length); put(d.files.reduce((n, f) => n + 9 + f.name.length, 8));
  for (const f of d.files) { put(f.type); putStr(f.name); }
  put(d.sections.length); put(8 + 20 * d.sections.length);
  let rowAt = q; q += 20 * d.sections.length;
  for (const s of d.sections) {
    const start = q; put(s.methods.length); put(s.file);
    for (const m of s.methods) {
      put(m.idx); put(m.cls); put(m.st); put(m.size);
      for (const [bit, key, w] of KINDS) if (m.st & bit) {
        put(bit); put(m[key].length); put(12 + w * m[key].length);
        for (const r of m[key]) {
          put(r.pc);
          if (bit === 1) for (let j = 0; j < 4; j++) { const sl = r.slots[j] ?? [0, -1]; put(sl[0]); put(sl[1]); }
          else { put64(r.t); if (bit === 2) put64(r.n); }
        }
      }
    }
    const after = q; q = rowAt;
    put(adler(o, start, after)); put(0); put(after - start); put(4); put(s.file);
    rowAt = q; q = after;
  }
  parse(o);
  return o;
}
const cmp = (x, y) => x < y ? -1 : x > y ? 1 : 0;
const add = (x, y) => x + y > MAX64 ? MAX64 : x + y;
function merge(inputs) {
  const paths = new Map();
  const byName = new Map();
  for (const input of inputs) {
    const doc = parse(input);
    const entries = doc.context.split(':').filter(e => e !== '').map(e => {
      const star = e.lastIndexOf('*');
      if (star < 1 || star === e.length - 1) fail('AP-MERGE-ENTRY');
      return [e.slice(0, star), e.slice(star + 1)];
    });
    for (const [path, ck] of entries) {
      if (paths.has(path) && paths.get(path) !== ck) fail('AP-MERGE-CHECKSUM');
      paths.set(path, ck);
    }
    const local = doc.files.map(f => f.name);
    for (const nm of local) if (!byName.has(nm)) byName.set(nm, new Map());
    for (const sec of doc.sections) {
      const into = byName.get(local[sec.file]);
      for (const m of sec.methods) {
        let acc = into.get(m.idx);
        if (!acc) into.set(m.idx, acc = { idx: m.idx, cls: m.cls, caches: new Map(), branches: new Map(), throws: new Map() });
        if (acc.cls !== m.cls) fail('AP-MERGE-CLASS');
        for (const kind of ['branches', 'throws']) for (const r of m[kind]) {
          const old = acc[kind].get(r.pc);
          if (!old) acc[kind].set(r.pc, r);
          else { old.t = add(old.t, r.t); old.n = add(old.n, r.n); }
        }
        for (const r of m.caches) {
          let site = acc.caches.get(r.pc);
          if (!site) acc.caches.set(r.pc, site = { pc: r.pc, mega: false, set: [] });
          for (const [c, f] of r.slots) {
            if (c === MEGA) site.mega = true;
            if (site.mega || f === -1) continue;
            if (!site.set.some(e => e[0] === c && e[1] === local[f])) site.set.push([c, local[f]]);
            if (site.set.length > 4) site.mega = true;
          }
        }
      }
    }
  }
  const names = [...byName.keys()].sort(cmp);
  const index = new Map(names.map((n, i) => [n, i]));
  const finish = site => ({ pc: site.pc, slots: site.mega ? [[MEGA, -1]] : site.set.map(e => [e[0], index.get(e[1])]).sort((x, y) => x[0] - y[0] || x[1] - y[1]) });
  const merged = names.filter(n => byName.get(n).size).map(n => ({ file: index.get(n), methods: [...byName.get(n).values()].map(a => ({ idx: a.idx, cls: a.cls, caches: [...a.caches.values()].map(finish), branches: [...a.branches.values()], throws: [...a.throws.values()] })) }));
  const ctx = [...paths.keys()].sort(cmp).map(k => k + '*' + paths.get(k)).join(':');
  return encode({ vt: 7, context: ctx, files: names.map(name => ({ name, type: 1 })), sections: merged });
}
function run(job, dialect, ins) {
  v6 = dialect !== 'ohos7';
  return job === 'read' ? show(parse(ins[0])) : job === 'write' ? encode(toDoc(json(ins[0]))) : merge(ins);
}
function main() {
  const block = Buffer.alloc(65536); let pending = Buffer.alloc(0);
  const serve = line => {
    let status = '0';
    try {
      const [dest, ...srcs] = line.split('\t');
      fs.writeFileSync(dest, run(process.argv[2], process.argv[3], srcs.map(f => fs.readFileSync(f))));
    } catch (e) { status = e instanceof Reject ? '1 ' + e.id : '2 ' + String(e).replace(/\s+/g, ' '); }
    fs.writeSync(1, status + '\n');
  };
  for (;;) {
    let got;
    try { got = fs.readSync(0, block); } catch (e) { if (e.code === 'EAGAIN') continue; if (e.code === 'EOF') break; throw e; }
    if (!got) break;
    pending = Buffer.concat([pending, block.subarray(0, got)]);
    for (let nl; (nl = pending.indexOf(10)) >= 0; pending = pending.subarray(nl + 1)) if (nl) serve(pending.toString('utf8', 0, nl));
  }
  if (pending.length) serve(pending.toString());
}
if (require.main === module) main();
