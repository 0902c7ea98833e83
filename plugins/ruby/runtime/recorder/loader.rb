# frozen_string_literal: true

# Tells the user's files from the rest as Ruby compiles them, and starts the recorder at the first.
class Loader
  PARTS = %w[
    engine/core engine/reflect engine/method_swap engine/reopenings engine/json engine/concurrency engine/standard_text
    engine/method_targets engine/tests
    recorder/writer recorder/snapshot recorder/probes recorder/statement recorder/expressions recorder/body
    recorder/source recorder/hooks recorder/budget recorder/stacks recorder/steps recorder/recorder recorder/runners
    recorder/recording
  ].freeze
  RUNNER_FILE = %r{/(rspec/(core/reporter|expectations/handler)|minitest/(test|assertions)|rake/application|
                   test/unit/(testcase|assertions))\.rb\z}x
  # Bundler reads these, and a gemspec often requires the file that has the version.
  BUNDLE_FILE = %r{(\.gemspec|(\A|/)(Gemfile|gems\.rb))\z}
  VENDORED = %r{\A(.*/)?(vendor|\.bundle|node_modules)/}
  # Tests replace these with fakes.
  READ, REAL_PATH = %i[binread realpath].map { |name| File.method(name) }
  # The files call `using`, which Ruby refuses inside a method.
  LOAD = ->(holder, path) { holder.module_eval(READ.call(path).force_encoding('UTF-8'), "(debugmcp)#{path}") }

  def initialize(runtime, settings)
    @runtime = runtime
    @settings = Hash.new { [] }
    READ.call(settings).force_encoding('UTF-8').split("\0").each_slice(2) { |key, value| @settings[key] += [value] }
    @library, @include, @exclude = %w[library include exclude].map do |key|
      Regexp.union(@settings[key].map { |source| Regexp.new(source) })
    end
    # A `-r` on the command line comes before those of RUBYOPT.
    @earlier = $LOADED_FEATURES.grep(/\.rb\z/).to_h { |path| [path, classify(path)] }.select { |_, (_, role)| role }
    @waiting = []
  end

  # `test` has a runner's name and a test's, if only that test is to run.
  def watch(test)
    # The first to be registered runs last.
    at_exit { @recording&.finish($!) } # rubocop:disable Style/SpecialGlobalVars -- English is a library.
    TracePoint.new(:script_compiled) { |trace| compiled(trace.instruction_sequence) unless trace.eval_script }.enable
    start if test || @earlier.any? { |_, (_, role)| role != :runner }
    @recording.run_only(*test.split(' ', 2)) if test
  end

  private

  def compiled(iseq)
    path, role = classify(iseq.absolute_path || iseq.path)
    return unless role

    start if !@recording && role != :runner && caller_locations.none? { |each| BUNDLE_FILE.match?(each.path.to_s.b) }
    @recording ? @recording.add([iseq], path, role, runs_now: true) : @waiting << [[iseq], path, role]
  end

  def classify(given)
    path = REAL_PATH.call(given).force_encoding('UTF-8')
    text = path.scrub
    return [path, :runner] if RUNNER_FILE.match?(text) && (@library.match?(text) || !own?(text))
    return if @exclude.match?(text) || BUNDLE_FILE.match?(text)

    [path, @include.match?(text) ? :included : (:own if own?(text))]
  rescue SystemCallError
    nil
  end

  def own?(path)
    @settings['root'].any? { |root| path.start_with?(root) && !VENDORED.match?(path.delete_prefix(root)) } &&
      !@library.match?(path) && !path.start_with?(@runtime)
  end

  def start
    holder = Module.new
    PARTS.each { |part| LOAD.call(holder, "#{@runtime}/#{part}.rb") }
    @recording = holder::Recording.new(@settings['folder'].first, @settings['maxBytes'].first.to_i)
    (loaded_earlier + @waiting.slice!(0..)).each { |found| @recording.add(*found, runs_now: false) }
  end

  # Of such a file, only its methods are left.
  def loaded_earlier
    by_file = @recording.all_methods.group_by(&:path) if @earlier.any?
    @earlier.map { |path, found| [by_file.fetch(path, []), *found] }
  end
end
