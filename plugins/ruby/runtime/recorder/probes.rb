# frozen_string_literal: true

using Core::Originals

# Reads one path, such as `total`, `self.@cart.@items`, `$count` or `Shop.RATES`, from a frame.
class Probe
  MISSING = Object.new.freeze
  HAS_FIELD = Core.original(Kernel, :instance_variable_defined?)
  HAS_CONSTANT, CONSTANT, AUTOLOAD, HAS_CLASS_VARIABLE, CLASS_VARIABLE =
    %i[const_defined? const_get autoload? class_variable_defined? class_variable_get].map { Core.original(Module, _1) }
  IMPLICIT = Binding.method_defined?(:implicit_parameter_get)

  @known = {}

  def self.for(path) = @known[path] ||= new(path)

  # Ruby warns of a deprecated constant when it is read, and of a file's faults when it is parsed.
  def self.quietly
    verbose = $VERBOSE
    $VERBOSE = nil
    yield
  ensure
    $VERBOSE = verbose
  end

  # `key` is what comes before the value in an event.
  attr_reader :path, :key

  def initialize(path)
    @path = path
    @key = ",#{Json.generate(path)},"
    @root, *@fields = path.split('.').map(&:to_sym)
    @kind = kind_of(@root.name)
  end

  # The default would use up one of the program's object ids.
  def hash = @path.hash

  # rubocop:disable Style/CaseEquality -- `is_a?` would be the object's own method.
  def read(call)
    value = @kind == :local ? call.binding.local_variable_get(@root) : root_in(call)
    @fields.each { |name| value = MISSING.equal?(value) ? value : field(value, name) } unless @fields.empty?
    value
  rescue NameError
    MISSING
  end

  private

  def kind_of(name)
    case name
    when 'self' then :self
    when /\A(it|_[1-9])\z/ then IMPLICIT ? :implicit : :local
    when /\A\$/ then :global
    when /\A@@/ then :class_variable
    when /\A[[:upper:]]/ then :constant
    else :local
    end
  end

  def root_in(call)
    scope = call.binding
    case @kind
    when :self then scope.receiver
    when :implicit
      scope.implicit_parameter_defined?(@root) ? scope.implicit_parameter_get(@root) : scope.local_variable_get(@root)
    when :global then (@global ||= instance_eval("-> { #{@root} if defined?(#{@root}) }", __FILE__, __LINE__)).call
    when :class_variable
      holder = call.nesting.find { |each| HAS_CLASS_VARIABLE.bind_call(each, @root) }
      holder ? CLASS_VARIABLE.bind_call(holder, @root) : MISSING
    else constant([*call.nesting, *Snapshot::ANCESTORS.bind_call(call.nesting.first || Object), Object], @root)
    end
  end

  def field(owner, name)
    if name.start_with?('@')
      HAS_FIELD.bind_call(owner, name) ? Snapshot::FIELD.bind_call(owner, name) : MISSING
    else
      Module === owner ? constant(Snapshot::ANCESTORS.bind_call(owner), name) : MISSING
    end
  end
  # rubocop:enable Style/CaseEquality

  def constant(holders, name)
    holder = holders.find { |each| AUTOLOAD.bind_call(each, name, false) || HAS_CONSTANT.bind_call(each, name, false) }
    return MISSING if !holder || AUTOLOAD.bind_call(holder, name, false)

    Probe.quietly { CONSTANT.bind_call(holder, name, false) }
  end
end

# The values that a statement reads and writes, as the pairs of an event. A call's `told` has the last of each path.
class Probes
  MISSING = Probe::MISSING
  SELF = Probe.for('self')

  def initialize(statement)
    # An arm is known to have run only afterwards, so its head reads for it.
    both = [statement, *statement.arm]
    reads = both.flat_map { |each| each.reads.keys }.uniq
    written = both.flat_map { |each| each.writes.keys }
    @reads = probes(reads)
    @owners = probes((reads + written).filter_map { |path| path[/.*(?=\.@)/] }.uniq - reads)
    @writes, @changes = [statement.writes, statement.changes].map { |all| all.transform_keys { Probe.for(_1) } }
    @doubtful = probes(both.flat_map { |each| each.writes.reject { |_, certain| certain }.keys } - reads)
  end

  def read(call)
    pairs = +''
    told = call.told
    fresh = call.fresh
    @reads.each do |probe|
      next if fresh&.any? { |each| each.equal?(probe) }

      value = probe.read(call)
      # A receiver is on many lines, and its fields are told of as they are used.
      next read_owner(probe, call, pairs) if probe.equal?(SELF) && !Snapshot.container?(value)

      text = MISSING.equal?(value) ? ('null' if told[probe]) : Snapshot.encode(value)
      pairs << probe.key << (told[probe] = text) if text && text != told[probe]
    end
    @owners.each { |probe| read_owner(probe, call, pairs) }
    call.before = @doubtful.empty? ? nil : @doubtful.to_h { |probe| [probe, encode(probe.read(call))] }
    pairs
  end

  # What may not have been written counts only if it differs. `hidden` has the paths that hot lines write.
  def written(call, hidden)
    return if @writes.empty? && @changes.empty?

    pairs = +''
    @writes.each do |probe, certain|
      tell(probe, probe.read(call), certain, call, pairs) unless hidden&.key?(probe.path)
    end
    @changes.each do |probe, certain|
      value = probe.read(call)
      tell(probe, value, certain, call, pairs) if Snapshot.container?(value) && !hidden&.key?(probe.path)
    end
    pairs unless pairs.empty?
  end

  private

  def probes(paths) = paths.map { |path| Probe.for(path) }

  def encode(value) = MISSING.equal?(value) ? 'null' : Snapshot.encode(value)

  def read_owner(probe, call, pairs)
    return if probe.equal?(SELF) && call.told.key?(probe) && !call.function.body.opens_class?

    value = probe.read(call)
    return if MISSING.equal?(value)

    known = call.told[probe]
    text = Snapshot.identity(value).to_s
    pairs << probe.key << (call.told[probe] = text) unless known == text || known&.end_with?(",#{text}]")
  end

  def tell(probe, value, certain, call, pairs)
    return if MISSING.equal?(value)

    text = Snapshot.encode(value)
    return unless certain || text != (call.before&.[](probe) || call.told[probe])

    call.fresh = [*call.fresh, probe]
    pairs << probe.key << (call.told[probe] = text)
  end
end
