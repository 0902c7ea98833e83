# frozen_string_literal: true

# Waits for a process under a command to load the user's code, and then offers it to the host.
class Catcher
  # Bundler reads these, and a gemspec often requires the file that has the version.
  BUNDLE_FILE = %r{(\.gemspec|(\A|/)(Gemfile|gems\.rb))\z}
  VENDORED = %r{\A(.*/)?(vendor|\.bundle|node_modules)/}

  def initialize(starter)
    @starter = starter
  end

  def watch
    socket = @starter.call('start')
    library, *@wanted = @starter.hear(socket)
    @library = Regexp.new(library)
    trace = TracePoint.new(:script_compiled) do
      next unless users?(trace.instruction_sequence, trace.eval_script)

      path = trace.instruction_sequence.path
      trace.disable
      offer(path)
    end
    trace.enable
  rescue SystemCallError, IOError
    # The command has ended, or this process belongs to another user.
  ensure
    socket&.close
  end

  private

  def users?(iseq, evaluated_text)
    # Rack evaluates its config.ru.
    return false if evaluated_text && !iseq.path.end_with?('.ru')

    path = iseq.absolute_path || iseq.path
    return false unless File.file?(path) && wanted?(File.realpath(path).b)

    caller_locations.none? { |location| BUNDLE_FILE.match?(location.path.to_s.b) }
  end

  # The host names files that have breakpoints, and folders with a slash at their end.
  def wanted?(path)
    @wanted.any? do |each|
      next path == each unless each.end_with?('/')

      path.start_with?(each) && !@library.match?(path) && !VENDORED.match?(path.delete_prefix(each))
    end
  end

  def offer(path)
    socket = @starter.call('debug', defined?(::RbConfig) ? ::RbConfig.ruby : 'ruby', path)
    parts, *gem_paths = @starter.hear(socket).map { |field| field.force_encoding('UTF-8') }
    failure = failure_of { @starter.load_engine(parts, gem_paths) }
    @starter.tell(socket, failure)
    failure ? socket.close : @starter.serve(socket)
  rescue SystemCallError, IOError
    # The host knows why it has hung up.
    socket&.close
  end

  def failure_of
    yield
    nil
  rescue StandardError, ScriptError => e
    "#{e.class}: #{e.message}"
  end
end
