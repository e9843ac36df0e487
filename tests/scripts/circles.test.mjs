// The lint step that keeps includes pointing one way.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { includeCircle } from '../../scripts/lib/circles.mjs';

const including = (...paths) => paths.map((path) => `#include "${path}"\n`).join('');

test('a file may include its own header, and two may share a third', () => {
  const sources = {
    'a/x.c': including('a/x.h', 'a/y.h', 'b/z.h'),
    'a/y.h': including('b/z.h'),
  };
  assert.equal(includeCircle(sources), undefined);
});

test('a circle is found through source files, and between folders', () => {
  const modules = { 'a/x.c': including('a/y.h'), 'a/y.c': including('a/x.h') };
  assert.equal(includeCircle(modules), 'a/x -> a/y -> a/x');
  const folders = { 'a/x.c': including('b/y.h'), 'b/z.c': including('a/w.h') };
  assert.equal(includeCircle(folders), 'a -> b -> a');
});
