/* From x86.h's instructions to bytes, through Xbyak: it is only headers, so it adds no library to the image.
 */
#include "renderer/native/x86.h"

#ifdef __x86_64__

#include "renderer/interpreter/stretch.h"

#include <cstdlib>
#include <cstring>
#include <xbyak/xbyak.h>

namespace
{
using namespace Xbyak;

/* Code is written to the heap, and never run from there. */
struct heap_allocator : Allocator {
    bool useProtect() const override
    {
        return false;
    }
};

class encoder : public CodeGenerator
{
  public:
    encoder(bool avx512, Allocator *allocator) : CodeGenerator(1 << 14, AutoGrow, allocator), avx512(avx512)
    {
    }

    void encode(const x86_instruction &instruction)
    {
        switch (instruction.op) {
        case X86_ENTER:
            return enter();
        case X86_LEAVE:
            return leave();
        case X86_BUNDLE:
            return begin_bundle(instruction.immediate);
        case X86_NEXT_BUNDLE:
            jmp(bundle_start, T_NEAR);
            return L(bundle_end);
        case X86_MOVE:
            return move(instruction.to, instruction.from[1]);
        case X86_TEST:
            return note_test(instruction.from[0], offsets[instruction.immediate]);
        default:
            break;
        }
        const x86_operand &second = instruction.from[1];
        if (instruction.from[0].space == X86_MASK)
            combine_masks(instruction);
        else if (second.space == X86_NOWHERE)
            shift_by_immediate(instruction);
        else if (x86_is_register(second))
            operate(instruction, vector(second));
        else
            operate(instruction, (is_single_word(second) ? ptr_b : ptr)[address(second)]);
    }

  private:
    const bool avx512;
    const uint8_t vector_shift = avx512 ? 6 : 5;
    Label bundle_start, bundle_end;

    /* The arguments arrive in rdi, esi and rdx. eax and ecx are for passing values. */
    const Reg32 remaining = esi, holding = ebp;
    const Reg64 scratch = r8, inputs = r9, outputs = r10, spills = rdi, words = r11, constants = rdx;
    const Reg64 offsets[X86_MAX_BUNDLE] = {rbx, r13, r14, r15};

    Xmm vector(const x86_operand &operand) const
    {
        int number = static_cast<int>(operand.at);
        return avx512 ? Xmm(Operand::ZMM, number) : Xmm(Operand::YMM, number);
    }

    static Opmask mask(const x86_operand &operand)
    {
        return Opmask(static_cast<int>(operand.at));
    }

    bool is_single_word(const x86_operand &operand) const
    {
        return operand.space == X86_WORDS || (avx512 && operand.space == X86_CONSTANTS);
    }

    RegExp address(const x86_operand &operand) const
    {
        const Reg64 *bases[] = {&scratch, &inputs, &outputs, &spills, &words, &constants};
        RegExp start = *bases[operand.space - X86_SCRATCH] + operand.at;
        return operand.space <= X86_OUTPUTS ? start + offsets[operand.vector] : start;
    }

    void enter()
    {
        db(0xfa1e0ff3, 4); /* endbr64 */
        push(rbp);
        for (const Reg64 &offset : offsets)
            push(offset);
        const size_t planes = offsetof(stretch_memory, planes);
        mov(scratch, ptr[rdi + planes + sizeof(char *) * IN_SCRATCH]);
        mov(inputs, ptr[rdi + planes + sizeof(char *) * IN_INPUTS]);
        mov(outputs, ptr[rdi + planes + sizeof(char *) * IN_OUTPUTS]);
        mov(words, ptr[rdi + offsetof(stretch_memory, words)]);
        mov(spills, ptr[rdi + offsetof(stretch_memory, spare)]);
        xor_(holding, holding);
    }

    void leave()
    {
        mov(eax, holding);
        for (int k = X86_MAX_BUNDLE; k-- > 0;)
            pop(offsets[k]);
        pop(rbp);
        vzeroupper();
        ret();
    }

    void begin_bundle(int width)
    {
        bundle_start.clear();
        bundle_end.clear();
        L(bundle_start);
        popcnt(eax, remaining);
        cmp(eax, width);
        jb(bundle_end, T_NEAR);
        for (int k = 0; k < width; k++) {
            tzcnt(offsets[k].cvt32(), remaining);
            blsr(remaining, remaining);
            shl(offsets[k].cvt32(), vector_shift);
        }
    }

    void note_test(const x86_operand &tested, const Reg64 &offset)
    {
        xor_(eax, eax);
        if (avx512)
            kortestw(mask(tested), mask(tested));
        else
            vtestps(vector(tested), vector(tested));
        setnz(al);
        rorx(ecx, offset.cvt32(), vector_shift);
        shlx(eax, eax, ecx);
        or_(holding, eax);
    }

    void move(const x86_operand &to, const x86_operand &from)
    {
        if (to.space == X86_MASK)
            kmovw(mask(to), ptr[address(from)]);
        else if (from.space == X86_MASK)
            kmovw(ptr[address(to)], mask(from));
        else if (to.space != X86_VECTOR)
            vmovups(ptr[address(to)], vector(from));
        else if (from.space == X86_VECTOR)
            vmovaps(vector(to), vector(from));
        else if (is_single_word(from))
            vbroadcastss(vector(to), ptr[address(from)]);
        else
            vmovups(vector(to), ptr[address(from)]);
    }

    void combine_masks(const x86_instruction &instruction)
    {
        Opmask to = mask(instruction.to), a = mask(instruction.from[0]), b = mask(instruction.from[1]);
        switch (instruction.op) {
        case X86_AND:
            return kandw(to, a, b);
        case X86_AND_NOT:
            return kandnw(to, a, b);
        case X86_OR:
            return korw(to, a, b);
        default:
            return kxorw(to, a, b);
        }
    }

    void shift_by_immediate(const x86_instruction &instruction)
    {
        Xmm to = vector(instruction.to), a = vector(instruction.from[0]);
        if (instruction.op == X86_SHIFT_LEFT)
            vpslld(to, a, instruction.immediate);
        else if (instruction.op == X86_INT_SHIFT_RIGHT)
            vpsrad(to, a, instruction.immediate);
        else
            vpsrld(to, a, instruction.immediate);
    }

    void multiply_add(const x86_instruction &instruction, const Xmm &to, const Xmm &a, const Operand &b)
    {
        using form = void (CodeGenerator::*)(const Xmm &, const Xmm &, const Operand &);
        static const form forms[3][4] = {
            {&encoder::vfmadd132ps, &encoder::vfnmadd132ps, &encoder::vfmsub132ps, &encoder::vfnmsub132ps},
            {&encoder::vfmadd213ps, &encoder::vfnmadd213ps, &encoder::vfmsub213ps, &encoder::vfnmsub213ps},
            {&encoder::vfmadd231ps, &encoder::vfnmadd231ps, &encoder::vfmsub231ps, &encoder::vfnmsub231ps}};
        (this->*forms[instruction.op - X86_MAD_132][instruction.immediate])(to, a, b);
    }

    void operate(const x86_instruction &instruction, const Operand &b)
    {
        Xmm to = vector(instruction.to), a = vector(instruction.from[0]);
        uint8_t immediate = instruction.immediate;
        switch (instruction.op) {
        case X86_ADD:
            return vaddps(to, a, b);
        case X86_SUB:
            return vsubps(to, a, b);
        case X86_MUL:
            return vmulps(to, a, b);
        case X86_DIV:
            return vdivps(to, a, b);
        case X86_MIN:
            return vminps(to, a, b);
        case X86_MAX:
            return vmaxps(to, a, b);
        case X86_SQRT:
            return vsqrtps(to, b);
        case X86_ROUND:
            return avx512 ? vrndscaleps(to, b, immediate) : vroundps(to, b, immediate);
        case X86_COMPARE:
            return avx512 ? vcmpps(mask(instruction.to), a, b, immediate) : vcmpps(to, a, b, immediate);
        case X86_INT_ADD:
            return vpaddd(to, a, b);
        case X86_INT_SUB:
            return vpsubd(to, a, b);
        case X86_INT_MUL:
            return vpmulld(to, a, b);
        case X86_INT_MIN:
            return vpminsd(to, a, b);
        case X86_INT_MAX:
            return vpmaxsd(to, a, b);
        case X86_INT_GREATER:
            return avx512 ? vpcmpgtd(mask(instruction.to), a, b) : vpcmpgtd(to, a, b);
        case X86_INT_EQUAL:
            return avx512 ? vpcmpeqd(mask(instruction.to), a, b) : vpcmpeqd(to, a, b);
        case X86_AND:
            return vandps(to, a, b);
        case X86_AND_NOT:
            return vandnps(to, a, b);
        case X86_OR:
            return vorps(to, a, b);
        case X86_XOR:
            return vxorps(to, a, b);
        case X86_SHIFT_LEFT:
            return vpsllvd(to, a, b);
        case X86_INT_SHIFT_RIGHT:
            return vpsravd(to, a, b);
        case X86_UINT_SHIFT_RIGHT:
            return vpsrlvd(to, a, b);
        case X86_INT_TO_FLOAT:
            return vcvtdq2ps(to, b);
        case X86_FLOAT_TO_INT:
            return vcvttps2dq(to, b);
        case X86_BLEND:
            return avx512 ? vblendmps(to | mask(instruction.from[2]), a, b)
                          : vblendvps(to, a, b, vector(instruction.from[2]));
        default:
            return multiply_add(instruction, to, a, b);
        }
    }
};
} // namespace

uint8_t *x86_encode(const x86_program *program, size_t *size_bytes, size_t *entries)
{
    try {
        heap_allocator allocator;
        encoder code(program->avx512, &allocator);
        for (size_t k = 0; k < program->count; k++) {
            if (program->instructions[k].op == X86_ENTER)
                *entries++ = code.getSize();
            code.encode(program->instructions[k]);
        }
        code.ready();
        *size_bytes = code.getSize();
        auto *bytes = static_cast<uint8_t *>(malloc(*size_bytes));
        if (bytes)
            memcpy(bytes, code.getCode(), *size_bytes);
        return bytes;
    } catch (const std::exception &) {
        return nullptr;
    }
}

#else

uint8_t *x86_encode(const x86_program *, size_t *, size_t *)
{
    return nullptr;
}

#endif
