import { newest } from '../../../../plugins/ruby/test/toolchains.ts';
import { lines } from '../../../support.ts';
import type { Subject } from '../subject.ts';

export const subject: Subject = {
  env: async () => (await newest()).env,
  run: 'ruby main.rb',
  test: 'ruby main_test.rb',
  files: {
    'main.rb': lines(
      'def price(item, count)',
      '  total = item[:cost] * count',
      '  label = item[:name] + count.to_s',
      '  return total + label.size',
      'end',
      'def work(passes)',
      '  total = 0',
      '  passes.times do |count|',
      "    total += price({ name: 'fig', cost: 3 }, count)",
      '  end',
      '  total',
      'end',
      'def half(number)',
      '  number >> 1',
      'end',
      'def long_loop',
      '  total = 0',
      '  20_000_000.times do |number|',
      '    total += half(number)',
      '  end',
      'end',
      "if ARGV == ['loop']",
      '  long_loop',
      'elsif $PROGRAM_NAME == __FILE__',
      "  raise 'not zero' unless work(Integer(ARGV[0])).zero?",
      'end',
    ),
    'main_test.rb': lines(
      "require 'minitest/autorun'",
      "require_relative 'main'",
      'class MainTest < Minitest::Test',
      '  def test_work',
      '    assert_equal 0, work(500)',
      '  end',
      'end',
    ),
  },
};
