# frozen_string_literal: true

using Core::Originals

# Whose code a file is.
module Code
  DEBUG_GEM = File.dirname(::DEBUGGER__::FrameInfo.instance_method(:path).source_location.first)

  class << self
    # A Regexp for the paths of gems and the standard library.
    attr_accessor :library

    def hidden?(path) = path.nil? || path.start_with?('(debugmcp)', '<internal:', DEBUG_GEM)

    def users?(path) = !hidden?(path) && !path.b.match?(library)
  end
end

# One Ruby frame of the program. `info` is the debug gem's record of it, which only its own thread can take.
class Frame
  CLAUSE = /\A(rescue|ensure) in /
  BLOCK = /\Ablock (\(\d+ levels\) )?in /
  Location = Struct.new(:label, :path, :absolute_path, :lineno)

  # The current thread's frames, innermost first.
  def self.capture = from(raw)

  # Cheap to take, for frames that may never be looked at.
  def self.raw = ::DEBUGGER__.capture_frames(Code::DEBUG_GEM)

  def self.from(raw)
    frames = raw.filter_map { |info| new(info.location, info) if info.iseq && !Code.hidden?(info.location.path) }
    # A rescue or ensure clause has a frame of its own, on top of its method's.
    frames.each_cons(2).reverse_each { |own, outer| Evaluation.inherit(own.binding, outer.binding) if own.clause? }
    frames.reject.with_index { |_, index| index.positive? && frames[index - 1].clause? }
  end

  # Places without variables. A C method is listed at its caller's line.
  def self.from_backtrace(locations)
    shown = (locations || []).reject { |location| Code.hidden?(location.path) }
    shown.zip(shown.drop(1)).filter_map do |own, outer|
      new(own, nil) unless outer && own.lineno == outer.lineno && own.path == outer.path && own.label != outer.label
    end
  end

  def initialize(location, info, binding = nil)
    @location = location
    @info = info
    @binding = binding
  end

  def path = @location.path

  def line = @location.lineno

  def file = @location.absolute_path || path

  # Stands for the caller that a thread's first method does not have.
  def beneath = Frame.new(Location.new('<end of thread>', path, file, line), nil)

  def with(binding) = Frame.new(@location, @info, binding)

  def binding = @binding || @info&.binding

  def iseq = @info&.iseq

  def clause? = iseq&.label&.match?(CLAUSE)

  def method_name = binding&.eval('::Kernel.__method__')

  def parameters
    return [] unless iseq

    iseq.respond_to?(:parameters_symbols) ? iseq.parameters_symbols : iseq.to_a[10].first(iseq.to_a[4][:arg_size])
  end

  # `Cart#total`, `Cart.build` or `block in Cart#total`, in every version of Ruby.
  def name
    return @location.label unless @info

    base = iseq.base_label
    "#{iseq.label.sub(CLAUSE, '')[BLOCK]}#{owner unless base.start_with?('<')}#{base}"
  end

  private

  def owner
    holder = @info[:class]
    return if !holder || Object.equal?(holder)
    return "#{Reflect.name_of(holder)}#" unless Reflect.call(Module, :singleton_class?, holder)

    "#{Reflect.name_of(@info.self)}." if Module === @info.self
  end
end
