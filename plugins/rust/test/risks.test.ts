import { it } from 'node:test';
import { assertRisks } from '../../native/test/risks.ts';
import { where } from './where.ts';

it('rates the risk of Rust expressions', () =>
  assertRisks(where.plugin, {
    'order.stops.len() > 0 && found.is_some()': 'none',
    'name == "std::fs::remove_file"': 'none',
    'names.iter().any(|name| name.starts_with("a")) && found == Some(3)': 'none',
    'total(cart)': 'medium',
    'count += 1': 'high',
    'std::fs::remove_file(path)': 'critical',
    '$_shell("id")': 'critical',
  }));
