//! Extract trades and events from a file of LedgerCloseMeta values, each after its 4-byte length.

use std::{env, error::Error, fs::File, time::Instant};

use stellar_xdr::{
    ClaimAtom, ContractEventBody, InnerTransactionResultResult, LedgerCloseMeta, Limits,
    ManageBuyOfferResult, ManageSellOfferResult, OperationResult, OperationResultTr as Outcome,
    PathPaymentStrictReceiveResult, PathPaymentStrictSendResult, ReadXdr, TransactionMeta,
    TransactionResultResult,
};

// Decoding is mostly allocation.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Default)]
struct Totals {
    trades: usize,
    sold: i64,
    events: usize,
    topics: usize,
}

fn applied_operations(result: &TransactionResultResult) -> Option<&[OperationResult]> {
    match result {
        TransactionResultResult::TxSuccess(operations) => Some(operations),
        TransactionResultResult::TxFeeBumpInnerSuccess(inner) => match &inner.result.result {
            InnerTransactionResultResult::TxSuccess(operations) => Some(operations),
            _ => None,
        },
        _ => None,
    }
}

fn claim_atoms(result: &OperationResult) -> &[ClaimAtom] {
    let OperationResult::OpInner(outcome) = result else {
        return &[];
    };
    match outcome {
        Outcome::ManageSellOffer(ManageSellOfferResult::Success(offer))
        | Outcome::CreatePassiveSellOffer(ManageSellOfferResult::Success(offer))
        | Outcome::ManageBuyOffer(ManageBuyOfferResult::Success(offer)) => &offer.offers_claimed,
        Outcome::PathPaymentStrictReceive(PathPaymentStrictReceiveResult::Success(path)) => {
            &path.offers
        }
        Outcome::PathPaymentStrictSend(PathPaymentStrictSendResult::Success(path)) => &path.offers,
        _ => &[],
    }
}

fn read_ledger(frame: &[u8], totals: &mut Totals) -> Result<(), Box<dyn Error>> {
    let LedgerCloseMeta::V2(ledger) = LedgerCloseMeta::from_xdr(frame, Limits::none())? else {
        return Err("expected LedgerCloseMeta version 2".into());
    };
    for transaction in ledger.tx_processing.iter() {
        let Some(operations) = applied_operations(&transaction.result.result.result) else {
            continue;
        };
        for atom in operations.iter().flat_map(claim_atoms) {
            let (sold, bought) = match atom {
                ClaimAtom::V0(atom) => (atom.amount_sold, atom.amount_bought),
                ClaimAtom::OrderBook(atom) => (atom.amount_sold, atom.amount_bought),
                ClaimAtom::LiquidityPool(atom) => (atom.amount_sold, atom.amount_bought),
            };
            if sold != 0 || bought != 0 {
                totals.trades += 1;
                totals.sold = totals.sold.wrapping_add(sold);
            }
        }
        let TransactionMeta::V4(meta) = &transaction.tx_apply_processing else {
            return Err("expected TransactionMeta version 4".into());
        };
        for event in meta
            .operations
            .iter()
            .flat_map(|operation| operation.events.iter())
        {
            let ContractEventBody::V0(body) = &event.body;
            totals.events += 1;
            totals.topics += body.topics.len();
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let file = File::open(env::args().nth(1).ok_or("usage: extract FRAMES")?)?;
    // SAFETY: nothing writes to the file during a benchmark.
    let mapped = unsafe { memmap2::Mmap::map(&file)? };
    let mut frames = &mapped[..];
    let mut totals = Totals::default();
    let started = Instant::now();
    while let Some((length, rest)) = frames.split_first_chunk() {
        let (frame, rest) = rest.split_at(u32::from_be_bytes(*length) as usize);
        read_ledger(frame, &mut totals)?;
        frames = rest;
    }
    let Totals {
        trades,
        sold,
        events,
        topics,
    } = totals;
    let microseconds = started.elapsed().as_micros();
    print!(r#"{{"trades": {trades}, "amount_sold": {sold}, "events": {events}, "#);
    println!(r#""topics": {topics}, "microseconds": {microseconds}}}"#);
    Ok(())
}
