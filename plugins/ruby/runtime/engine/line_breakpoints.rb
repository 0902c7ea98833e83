# frozen_string_literal: true

using Core::Originals

# Each is a TracePoint aimed at one line, so other code runs at full speed.
class LineBreakpoints
  Breakpoint = Struct.new(:id, :line, :rule, :place)
  Source = Struct.new(:code, :breakpoints, :by_line, :traces)

  NOT_LOADED = 'Its file is not loaded yet.'
  NO_CODE = 'No statement begins on that line, or later in its method or block.'
  # Ruby 3.1 can crash if one is disabled while a thread is stopped in its method. There it stays, with nothing to do.
  CAN_DISABLE = RUBY_VERSION >= '3.2'

  # Those that were compiled since the debugger came, by `load` as well as by `require`.
  attr_reader :loaded_files

  # `on_hit` is called with the trace, and with the breakpoints there.
  def initialize(wire, ids, rules, &on_hit)
    @rules = rules
    @wire = wire
    @ids = ids
    @on_hit = on_hit
    @lock = Lock.new
    @sources = {}
    @loaded_files = []
    @keys = Hash.new { |keys, path| keys[path] = (File.exist?(path) ? File.realpath(path) : path).b }
    @loads = TracePoint.new(:script_compiled) { |trace| loaded(trace.instruction_sequence, trace.eval_script) }
    @loads.enable
  end

  def set(path, wanted)
    @lock.hold do
      source = @sources[@keys[path]] ||= Source.new(CompiledFile.new(@keys[path]), [], {}, {})
      ids = source.breakpoints.to_h { |each| [each.line, each.id] }
      source.breakpoints = wanted.map do |spec|
        Breakpoint.new(ids[spec[:line]] || @ids.call, spec[:line], @rules.rule_for(spec[:rule]))
      end
      bind(source)
    end
  end

  def at(trace, here = @sources[@keys[trace.path]]&.by_line&.[](trace.lineno))
    return here if !here || (here.size == 1 && !here[0].place.in_method) || trace.method_id

    here.reject { |each| each.place.in_method }
  end

  # Ruby sends no event for a file that is loaded while a thread is stopped.
  def rescan = @sources.each_value { |source| update(source, &:scan) }

  def detach
    @loads.disable
    @sources.each_key { |key| set(key, []) }
  end

  private

  def loaded(iseq, evaluated_text)
    @loaded_files << iseq.absolute_path if iseq.absolute_path && !evaluated_text
    source = @sources[CompiledFile.key_of(iseq)]
    update(source) { |code| code.add(iseq) } if source
  end

  def update(source)
    @lock.hold do
      before = reports(source)
      yield source.code
      (bind(source) - before).each { |report| @wire.event('breakpoint', reason: 'changed', breakpoint: report) }
    end
  end

  def bind(source)
    source.breakpoints.each { |breakpoint| breakpoint.place = source.code.place_from(breakpoint.line) }
    bound = source.breakpoints.select(&:place)
    source.by_line = bound.group_by { |breakpoint| breakpoint.place.line }
    targets = bound.flat_map { |breakpoint| breakpoint.place.targets }
    (source.traces.keys - targets).each { |target| source.traces.delete(target).disable } if CAN_DISABLE
    targets.each { |target| source.traces[target] ||= watch(source, target) }
    reports(source)
  end

  def watch(source, target)
    line = target.line
    trace = TracePoint.new(line ? :line : :call) do
      here = at(trace, source.by_line[line || trace.lineno])
      @on_hit.call(trace, here) if here
    end
    trace.tap { trace.enable(target: target.iseq, target_line: target.line) }
  end

  def reports(source)
    source.breakpoints.map do |breakpoint|
      next { id: breakpoint.id, verified: true, line: breakpoint.place.line } if breakpoint.place

      { id: breakpoint.id, verified: false, message: source.code.loaded? ? NO_CODE : NOT_LOADED }
    end
  end
end
